"""Many documents: folders, bundles, their failures, and the files that results go to."""

"""Where a cut may fall, ranked. Nothing here knows of sizes or chunks."""

"""A folder to JSON Lines with another chunker, as its user would write it. `folder.py` runs this.

python benchmarks/folder_peer.py NAME PROCESSES FOLDER OUTPUT
"""

import json
import sys
from functools import cache, partial
from pathlib import Path

import peers

# At about the size of streamchunk's default. LlamaIndex's parser has none: it cuts at headings.
PEERS = {
    "LangChain header and recursive": partial(peers.langchain_pair, 1000),
    "LlamaIndex `MarkdownNodeParser`": peers.llama_index,
    "chonkie recursive": partial(peers.chonkie_recursive, 1000),
}


@cache
def splitter(name):
    return PEERS[name]()


def json_lines(name, path):
    texts = splitter(name)(path.read_text(encoding="utf-8"))
    rows = ({"source": str(path), "index": n, "text": text} for n, text in enumerate(texts))
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def main(name, processes, folder, output):
    paths, work = sorted(Path(folder).rglob("*.md")), partial(json_lines, name)
    splitter(name)  # before a fork, so that the imports are paid once
    with open(output, "wb") as file:
        if int(processes) == 1:
            file.writelines(map(work, paths))
        else:
            from multiprocessing import Pool

            with Pool(int(processes)) as pool:
                file.writelines(pool.imap(work, paths, chunksize=32))


if __name__ == "__main__":
    main(*sys.argv[1:])

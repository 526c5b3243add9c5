"""Chunk a model's answer while it is written, and stop paying for it at a budget.

    pip install openai
    python examples/model_output.py MODEL "a prompt" WORDS

The client reads OPENAI_API_KEY, and OPENAI_BASE_URL for another server.
"""

import asyncio
import sys

from openai import AsyncOpenAI

from streamchunk import StreamingChunker


async def main(model, prompt, budget):
    spent = 0

    def store(chunk):
        nonlocal spent
        spent += chunk.size
        print(f"{chunk.id} {chunk.section!r}: {chunk.size} words")
        return spent < budget  # False cancels

    stream = StreamingChunker(doc_id="answer", sink=store)
    messages = [{"role": "user", "content": prompt}]
    async with AsyncOpenAI() as client:
        response = await client.chat.completions.create(model=model, messages=messages, stream=True)
        async with response:  # leaving it closes the connection
            # A delta's content may be None, which does nothing.
            pieces = (choice.delta.content async for event in response for choice in event.choices)
            delivered = await stream.consume(pieces)
    print(f"{delivered} chunks; {'stopped at the budget' if stream.cancelled else 'complete'}")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    asyncio.run(main(sys.argv[1], sys.argv[2], int(sys.argv[3])))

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
    spent, reason = 0, None

    def store(chunk):
        nonlocal spent
        spent += chunk.size
        print(f"{chunk.id} {chunk.section!r}: {chunk.size} words")
        return spent < budget  # False cancels

    async def pieces(response):
        nonlocal reason
        async for event in response:
            for choice in event.choices:
                reason = choice.finish_reason or reason
                yield choice.delta.content  # it may be None, which does nothing

    stream = StreamingChunker(doc_id="answer", sink=store)
    messages = [{"role": "user", "content": prompt}]
    async with AsyncOpenAI() as client:
        response = await client.chat.completions.create(model=model, messages=messages, stream=True)
        async with response:  # leaving it closes the connection
            delivered = await stream.consume(pieces(response))
    if stream.cancelled:
        print(f"{delivered} chunks; stopped at the budget")
    elif reason == "stop":
        print(f"{delivered} chunks; complete")
    else:
        sys.exit(f"{delivered} chunks; the answer was cut short ({reason or 'no reason given'})")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    asyncio.run(main(sys.argv[1], sys.argv[2], int(sys.argv[3])))

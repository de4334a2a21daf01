import asyncio

import alone

weaver = alone.Weaver(alone.Direct())


@weaver.event(alone.Direct.a)
@weaver.event(alone.Direct.b, on="done")
async def serve(key: str) -> None:
    await asyncio.Event().wait()


async def main() -> None:
    task = asyncio.create_task(serve("ann"))
    await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task])


asyncio.run(main())
with weaver.locked() as monitor:
    print(monitor.verdict.name)

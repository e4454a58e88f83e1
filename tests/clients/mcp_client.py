"""Uses the tools through the official client: over HTTP and stdio, in the old protocol and the new."""

import asyncio
import os
import sys

import httpx2
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client


async def use(client, place):
    names = {tool.name for tool in (await client.list_tools()).tools}
    assert {"product_status", "lineage", "release_notes", "read_packet", "submit_plan"} <= names
    status = await client.call_tool("product_status", {**place, "product": "orders"})
    assert status.structured_content["safe_to_use"], status
    lineage = await client.call_tool("lineage", {**place, "model": "s.orders", "downstream": True})
    assert {"from": "s.orders", "to": "f.revenue"} in lineage.structured_content["edges"]
    assert "# shop: release 1" in (await client.call_tool("release_notes", place)).content[0].text
    missing = await client.call_tool("product_status", {**place, "product": "order"})
    assert missing.is_error and "did you mean" in missing.content[0].text, missing


async def main():
    headers = {"Authorization": f"Bearer {os.environ['ASSENT_TOKEN']}"}
    program = StdioServerParameters(
        command=sys.argv[1], args=["mcp", "-C", sys.argv[2]], env=dict(os.environ)
    )
    for mode, version in [("legacy", "2025-11-25"), ("auto", "2026-07-28")]:
        async with httpx2.AsyncClient(headers=headers, trust_env=False) as http:
            transport = streamable_http_client(f"{os.environ['ASSENT_URL']}/mcp", http_client=http)
            async with Client(transport, mode=mode) as client:
                assert client.protocol_version == version, client.protocol_version
                await use(client, {"project": "shop"})
        async with Client(stdio_client(program), mode=mode) as client:
            assert client.protocol_version == version, client.protocol_version
            await use(client, {})
            plan = await client.call_tool("submit_plan", {"summary": "Add one"})
            packet = await client.call_tool("read_packet", {"plan": plan.structured_content["id"]})
            assert "1000 → 1001" in packet.content[0].text


asyncio.run(main())

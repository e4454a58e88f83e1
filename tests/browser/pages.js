// The pages in Chromium. The tests go on from one another, as a change does.

import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import { inspect, Stage } from "./stage.js";

const stage = new Stage();
const people = {};
const TAX = "Report orders from Asia without their sales tax";

before(() => stage.start());
after(() => stage.stop());
afterEach(() => assert.deepEqual(stage.faults.splice(0), []));

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const follow = (page, name) => page.getByRole("link", { name }).first().click();
const sees = (page, text) => page.getByText(text).first().waitFor();
const revenue = async () =>
  (await stage.assent("psql", "-XAtc", "SELECT SUM(revenue) FROM finance.monthly_revenue")).trim();

test("an owner follows a link, signs in at their provider, and approves", async () => {
  const [waiting] = JSON.parse(await stage.assent("plans", "--json")).items;
  const page = await stage.visitor();
  people.finance = page;
  await page.goto(`/ui/shop/plans/${waiting.id}`);
  await inspect(page, "sign-in");
  await follow(page, "Sign in with corp");
  await page.locator("[name=login]").fill("finance-lead");
  await page.locator("[name=password]").fill("any");
  await press(page, "Sign-in");
  await press(page, "Continue");
  await page.getByRole("heading", { name: TAX }).waitFor();
  await sees(page, "finance-lead@example.com");
  await sees(page, "If you approve, it still waits for");
  assert.equal(await page.evaluate(() => document.cookie), "");
  await inspect(page, "plan");

  await page.getByLabel("Why is that acceptable?").fill("Tax is not revenue.");
  await press(page, "Approve");
  assert.equal(await page.getByRole("checkbox").evaluate((box) => box.validity.valueMissing), true);
  await page.getByRole("checkbox").check();
  await press(page, "Approve");
  await sees(page, "You approved this");
});

test("an answer from the provider is good only for the browser that asked", async () => {
  const page = await stage.visitor();
  await page.goto("/sign-in/at/corp");
  await page.goto("/sign-in/callback?code=any&state=other");
  await sees(page, "That answer is for another sign-in.");
});

test("the other owner approves by keyboard, without scripts", async () => {
  const looking = await stage.signedIn("sales");
  await inspect(looking, "inbox");
  const page = await stage.signedIn("sales", { javaScriptEnabled: false });
  people.sales = looking;
  const tabTo = async (target) => {
    for (let presses = 0; (await target.and(page.locator(":focus")).count()) === 0; presses++) {
      assert.ok(presses < 20, "it is too many tabs away");
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
  };
  await tabTo(page.getByRole("link", { name: TAX }));
  await sees(page, "Yours is the last approval");
  await tabTo(page.getByRole("button", { name: "Approve" }));
  await sees(page, "It has every approval that it needs.");
});

test("someone without the role is told why, and a releaser promotes and rolls back", async () => {
  await follow(people.sales, "shop");
  await follow(people.sales, TAX);
  assert.ok(await people.sales.getByRole("button", { name: "Promote to prod" }).isDisabled());
  await sees(people.sales, "This needs the role releaser");

  const [page, original] = [await stage.signedIn("ops"), await revenue()];
  people.ops = page;
  await follow(page, TAX);
  await press(page, "Promote to prod");
  await sees(page, "It went live in prod as release 4");
  assert.ok(Number(await revenue()) < Number(original));
  await follow(page, "release 4");
  await sees(page, "Signature valid");
  await inspect(page, "release");

  await page.getByText("Roll back", { exact: true }).click();
  await page.getByLabel("Why should it be undone?").fill("Not before the year's end");
  await press(page, "Plan the rollback");
  await press(page, "Promote to prod");
  await sees(page, "It went live in prod as release 5");
  assert.equal(await revenue(), original);
  await page.goto("/ui/shop/releases/4");
  await sees(page, "It has since been rolled back");
  assert.ok(await page.getByRole("button", { name: "Roll back" }).isDisabled());
});

test("an approval of evidence that has changed is refused, and what is new is shown", async () => {
  const page = people.sales;
  await stage.edit("models/sales/orders.sql", "110.0", "108.0");
  await page.goto((await stage.plan("--key", "rate", "-m", "Use the reduced rate")).path);
  await page.getByRole("textbox").first().fill("Eight per cent is right.");
  await stage.edit("models/sales/orders.sql", "108.0", "180.0");
  // The newer plan is still building when they press.
  const release = await stage.lock("raw.orders");
  const planning = stage.plan("--key", "rate", "-m", "Use the reduced rate");
  while (!(await stage.assent("plans", "--limit", "1")).includes("building"));
  await press(page, "Approve");
  await page.getByRole("progressbar").waitFor();
  release();
  const newer = await planning;
  await page.locator(".since").waitFor();
  await sees(page, "The evidence changed while your page was open");
  assert.match(await page.locator(".since ins").innerText(), /180\.0/);
  assert.equal(await page.getByRole("textbox").first().inputValue(), "Eight per cent is right.");
  assert.deepEqual(JSON.parse(await stage.assent("show", newer.id, "--json")).reviews, []);
  await inspect(page, "plan-changed");

  await page.getByRole("textbox").first().fill("That is 80 per cent.");
  await press(page, "Reject");
  await sees(page, "You rejected this");
  await stage.edit("models/sales/orders.sql", "180.0", "108.0");
  await page.goto((await stage.plan("--key", "rate", "-m", "Use the reduced rate")).path);
  assert.match(await page.locator(".since del").innerText(), /180\.0/);
});

test("markup stays text wherever a user can write it, and a stale plan is rebased", async () => {
  const [stale] = JSON.parse(await stage.assent("plans", "--json")).items;
  const markup = `<img src=x onerror=alert(1)>"'></textarea></title><script>alert(2)</script>`;
  const literal = `'${markup.replaceAll("'", "''")}'`;
  await stage.edit("models/sales/orders.sql", "108.0", "100.0");
  await stage.edit("models/staging/regions.sql", "MODEL (", `MODEL (description ${literal},`);
  await stage.edit("models/support/customer_regions.sql", "SELECT", `SELECT ${literal} AS "<b>""><i>",`);
  const select = ["-s", "staging.regions", "-s", "support.customer_regions"];
  const plan = await stage.plan("-m", markup, "--commit", markup, "--link", "javascript:alert(3)", ...select);
  const page = await stage.signedIn(markup.slice(0, 28).replace(/[()]/g, ""));
  await page.goto(plan.path);
  await page.getByLabel("Add a comment").fill(markup);
  await press(page, "Comment");
  await page.locator(".reviews").getByText(markup).waitFor();
  for (const { owners } of plan.approvals)
    await stage.assent("approve", plan.id, "--as", owners[0].replace("role:", ""), "-m", markup);
  await stage.assent("promote", plan.id, "--as", "ci");
  await stage.assent("hold", "support", "-m", markup);

  const release = "/ui/shop/releases/6";
  const lineage = `/ui/shop/lineage?q=${encodeURIComponent(markup)}`;
  for (const path of [
    plan.path,
    "/ui",
    release,
    `${release}/packet`,
    "/ui/shop/products/support",
    "/ui/shop/products/platform",
    lineage,
  ]) {
    await page.goto(path);
    assert.equal(await page.locator("body script, main img, [onerror], [href^=javascript]").count(), 0, path);
    assert.ok(path === lineage || (await page.locator("main").innerText()).includes(markup), path);
  }
  await page.goto("/ui/shop/products/support");
  await inspect(page, "product-held");

  await people.ops.goto(`/ui/shop/plans/${stale.id}`);
  await press(people.ops, "Rebase");
  await people.ops.getByRole("heading", { name: "What it does" }).waitFor();
  await people.ops.locator(".heading .pill", { hasText: "In review" }).waitFor();
});

test("a run that failed is found, and tried again with live progress", async () => {
  const page = people.ops;
  await stage.assent("psql", "-Xc", "CREATE TABLE raw.checked AS SELECT 1 AS id");
  const header = "MODEL (name sales.checked, kind MANAGED, owner sales, audits (not_null(columns := (id))));";
  await stage.write("models/checked.sql", `${header} SELECT id FROM raw.checked, pg_sleep(3)`);
  const plan = await stage.plan("-s", "sales.checked", "-m", "Add a checked table");
  await stage.assent("approve", plan.id, "--as", "sales");
  await stage.assent("promote", plan.id, "--as", "ci");
  await stage.assent("psql", "-Xc", "UPDATE raw.checked SET id = NULL");
  await page.goto("/ui/shop/environments/prod");
  await press(page, "Run now");
  await page.getByRole("status").getByText("Running").waitFor();
  await sees(page, "readers still see the rows from before");
  await inspect(page, "run");
  await page.getByRole("link", { name: "prod", exact: true }).click();
  await inspect(page, "environment");

  await stage.assent("psql", "-Xc", "UPDATE raw.checked SET id = 2");
  await page.getByRole("row", { name: "sales.checked" }).getByRole("link", { name: "Failed" }).click();
  await press(page, "Try again");
  await page.locator(".heading .pill", { hasText: "Succeeded" }).waitFor();
});

test("a column is found, and followed up and down", async () => {
  const page = await stage.signedIn("catalog");
  await follow(page, "shop");
  await follow(page, "Lineage");
  await page.getByRole("searchbox").fill("total");
  await press(page, "Search");
  await inspect(page, "lineage-search");
  await page.getByRole("link", { name: "sales.orders.total", exact: true }).click();
  await page.getByRole("link", { name: "raw.orders.total_cents", exact: true }).waitFor();
  await inspect(page, "lineage");
  await page.getByRole("link", { name: "finance.monthly_revenue.revenue", exact: true }).click();
  await page.getByRole("heading", { name: "finance.monthly_revenue.revenue" }).waitFor();
});

test("every other page is accessible, and fits a phone", async () => {
  const page = await stage.signedIn("auditor");
  const plans = JSON.parse(await stage.assent("plans", "--json", "--limit", "50")).items;
  const plan = (summary) => `plans/${plans.find((it) => it.intent.summary.startsWith(summary)).id}`;
  for (const [name, path] of Object.entries({
    plans: "",
    "plan-first": plan("First release"),
    "plan-ranking": plan("Score articles"),
    "plan-agent": plan("Let the agent"),
    "plan-model": `${plan("Tidy")}/changes/sales.orders`,
    products: "products",
    product: "products/revenue",
    releases: "releases",
    packet: "releases/2/packet",
    "lineage-model": "lineage/sales.orders",
    environments: "environments",
    missing: "releases/99",
  })) {
    const response = await page.goto(`/ui/shop/${path}`.replace(/\/$/, ""));
    assert.equal(response.status(), name === "missing" ? 404 : 200, name);
    await inspect(page, name);
  }
  await page.goto("/ui");
  await inspect(page, "inbox-empty");
  await press(page, "Sign out");
  assert.equal((await page.goto("/ui")).status(), 401);
});

// The demo, with a real OpenID provider beside it and a browser in front.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import axe from "axe-core";
import Provider from "oidc-provider";
import { chromium } from "playwright-core";

const run = promisify(execFile);
const DEMO = new URL("../../scripts/demo", import.meta.url).pathname;
const CLIENT_SECRET = "a secret/with+signs";

async function listening() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return server;
}

// It insists on PKCE, and gives the address and the groups only at its userinfo endpoint.
function provider(issuer, service) {
  return new Provider(issuer, {
    clients: [
      { client_id: "assent", client_secret: CLIENT_SECRET, redirect_uris: [`${service}/sign-in/callback`] },
    ],
    pkce: { required: () => true },
    claims: { email: ["email", "email_verified"], profile: ["groups"] },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: `${sub}@example.com`, email_verified: true, groups: ["finance"] }),
    }),
  });
}

export class Stage {
  faults = [];

  async start() {
    this.folder = await mkdtemp(join(tmpdir(), "assent-"));
    const spare = await listening();
    this.server = await listening();
    const { port } = spare.address();
    spare.close();
    this.url = `http://127.0.0.1:${port}`;
    // Another host, so that coming back from it crosses sites, as it would for real.
    const issuer = `http://localhost:${this.server.address().port}`;
    this.server.on("request", provider(issuer, this.url).callback());
    const sign_in = { client_id: "assent", client_secret_variable: "CORP_SECRET" };
    const issuers = [{ name: "corp", issuer, audience: "api", plain_groups: true, sign_in }];
    await writeFile(join(this.folder, "issuers.yaml"), JSON.stringify({ issuers }));

    this.env = { ...process.env, ASSENT_DEMO_DIR: this.folder, ASSENT_HOME: this.folder };
    const settings = {
      ASSENT_PORT: port,
      ASSENT_ISSUERS: join(this.folder, "issuers.yaml"),
      CORP_SECRET: CLIENT_SECRET,
    };
    this.story = (await run(DEMO, [process.env.ASSENT], { env: { ...this.env, ...settings } })).stdout;
    await this.assent("binding", "add", "reviewer", "--issuer", "corp", "--group", "finance");
    const executablePath = (await run("which", ["chromium"])).stdout.trim();
    this.browser = await chromium.launch({ executablePath, args: ["--disable-background-networking"] });
  }

  async stop() {
    await this.browser?.close();
    this.server.close();
    await run(DEMO, ["--stop"], { env: this.env });
    await rm(this.folder, { recursive: true });
  }

  // In the demo's project. Waiting for review and being blocked are answers, and no failures.
  async assent(...line) {
    const ran = run(process.env.ASSENT, line, { cwd: join(this.folder, "shop"), env: this.env });
    return (await ran.catch((error) => (error.stdout && error.code !== 2 ? error : Promise.reject(error))))
      .stdout;
  }

  // Keeps everyone from reading a table, until the function that it returns is called.
  async lock(table) {
    const psql = spawn(process.env.ASSENT, ["psql", "-XAtq"], { env: this.env });
    psql.stdin.write(`BEGIN; LOCK ${table}; SELECT 'locked';\n`);
    await once(psql.stdout, "data");
    return () => psql.stdin.end();
  }

  write(file, text) {
    return writeFile(join(this.folder, "shop", file), text);
  }

  async edit(file, old, text) {
    const before = await readFile(join(this.folder, "shop", file), "utf8");
    assert.ok(before.includes(old));
    await this.write(file, before.replace(old, text));
  }

  async plan(...flags) {
    const plan = JSON.parse(await this.assent("plan", "--as", "ci", "--json", ...flags));
    assert.ok(plan.id, JSON.stringify(plan));
    return { ...plan, path: `/ui/shop/plans/${plan.id}` };
  }

  // A new browser. It reaches only this machine, and whatever goes wrong in our pages is kept in `faults`.
  async visitor(options = {}) {
    const context = await this.browser.newContext({ baseURL: this.url, ...options });
    await context.route(
      (url) => !["127.0.0.1", "localhost"].includes(url.hostname),
      (route) => route.abort(),
    );
    const page = await context.newPage();
    page.setDefaultTimeout(60_000);
    page.on("dialog", (dialog) => this.faults.push(`a script ran: ${dialog.message()}`) && dialog.dismiss());
    page.on("pageerror", (error) => this.faults.push(error.message));
    page.on("console", (message) => {
      const isOurs = message.type() === "error" && page.url().startsWith(this.url);
      if (isOurs && !/status of 4\d\d/.test(message.text())) this.faults.push(message.text());
    });
    return page;
  }

  // By the link that the demo printed for this person, or else by a new one.
  async signedIn(name, options) {
    const printed = this.story.match(new RegExp(`^  ${name} \\(\\w+\\) +(http\\S+)`, "m"))?.[1];
    this.story = this.story.replace(printed, "");
    const page = await this.visitor(options);
    await page.goto(printed ?? (await this.assent("sign-in", "--as", name)).trim());
    await page.getByRole("button", { name: "Sign in" }).click();
    await page.getByRole("heading", { name: "Inbox" }).waitFor();
    return page;
  }
}

// Checks the page that is open, wide and light, then narrow and dark.
export async function inspect(page, name) {
  for (const [size, width, colorScheme] of [
    ["narrow", 390, "dark"],
    ["wide", 1280, "light"],
  ]) {
    await page.setViewportSize({ width, height: 860 });
    await page.emulateMedia({ colorScheme });
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() => window.axe.run());
    const found = violations.flatMap((it) => it.nodes.map((node) => `${it.id}: ${node.html}`));
    if (process.env.ASSENT_SCREENSHOTS) {
      await page.screenshot({
        path: join(process.env.ASSENT_SCREENSHOTS, `${name}-${size}.png`),
        fullPage: true,
      });
    }
    assert.deepEqual(found, [], `${name}, ${size}`);
    assert.equal(
      await page.evaluate(() => document.documentElement.scrollWidth),
      width,
      `${name} is too wide`,
    );
  }
}

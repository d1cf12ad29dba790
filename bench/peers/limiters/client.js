// Fetches each URL of standard input with got, five at a time, and prints the bodies.
import { readFileSync } from "node:fs";

import got from "got";
import pLimit from "p-limit";

const limit = pLimit(5);
const urls = readFileSync(0, "utf8").trim().split("\n");
const print = async (url) => process.stdout.write(await got(url, { retry: { limit: 5 } }).text());
await Promise.allSettled(urls.map((url) => limit(print, url)));

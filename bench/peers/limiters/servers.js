// Serves each limiter on a port of its own, and prints `NAME PORT` for each once all listen. A reply takes 20 ms and
// holds its path. NAME.log gets the status of each.
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

import fastifyRateLimit from "@fastify/rate-limit";
import express from "express";
import { rateLimit } from "express-rate-limit";
import Fastify from "fastify";
import { RateLimiterMemory } from "rate-limiter-flexible";

const limit = 50;
const windowMs = 4000;

async function bodyFor(request) {
  await sleep(20);
  return `${request.url}\n`;
}

function withExpress(options) {
  const app = express();
  app.use(rateLimit({ limit, windowMs, legacyHeaders: !options.standardHeaders, ...options }));
  app.use(async (request, reply) => reply.send(await bodyFor(request)));
  return createServer(app);
}

async function withFastify() {
  const app = Fastify();
  await app.register(fastifyRateLimit, { max: limit, timeWindow: windowMs });
  app.get("/*", bodyFor);
  await app.ready();
  return app.server;
}

// 20 a second, and whoever exceeds that is shut out for 2 s.
function withPenalty() {
  const limiter = new RateLimiterMemory({ points: 20, duration: 1, blockDuration: 2 });
  return createServer((request, reply) =>
    limiter.consume("all").then(
      async () => reply.end(await bodyFor(request)),
      (refusal) => reply.writeHead(429, { "Retry-After": refusal.msBeforeNext / 1000 }).end(),
    ),
  );
}

// Our own model of OpenAI's bucket of tokens. The last part of the path is the request's cost.
function withTokenBucket() {
  const size = 60000;
  const perMs = size / 60000;
  let left = size;
  let filledAt = performance.now();
  return createServer(async (request, reply) => {
    const now = performance.now();
    left = Math.min(size, left + (now - filledAt) * perMs);
    filledAt = now;
    const cost = Number(request.url.split("/").pop());
    const isAdmitted = cost <= left;
    if (isAdmitted) left -= cost;
    reply.writeHead(isAdmitted ? 200 : 429, {
      "x-ratelimit-limit-tokens": size,
      "x-ratelimit-remaining-tokens": Math.floor(left),
      "x-ratelimit-reset-tokens": `${Math.ceil((size - left) / perMs) / 1000}s`,
    });
    reply.end(isAdmitted ? await bodyFor(request) : "");
  });
}

const servers = {
  legacy: withExpress({}),
  draft6: withExpress({ standardHeaders: "draft-6" }),
  draft7: withExpress({ standardHeaders: "draft-7" }),
  draft8: withExpress({ standardHeaders: "draft-8" }),
  forbidding: withExpress({ standardHeaders: "draft-7", statusCode: 403 }),
  fastify: await withFastify(),
  penalty: withPenalty(),
  tokens: withTokenBucket(),
};

let ports = "";
for (const [name, server] of Object.entries(servers)) {
  server.prependListener("request", (_, reply) =>
    reply.on("finish", () => appendFileSync(`${name}.log`, `${reply.statusCode}\n`)),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  ports += `${name} ${server.address().port}\n`;
}
process.stdout.write(ports);

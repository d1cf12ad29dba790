// Usage: node sample.js PEER/TASK COUNT. Prints nanoseconds for each task.

import {setTimeout as sleep} from 'node:timers/promises';
import pLimit from 'p-limit';
import pMap from 'p-map';
import PQueue from 'p-queue';

const tasks = {
  never: async id => id,
  async once(id) {
    await null;
    return id;
  },
  sleep: id => sleep(1 + (id * 7 % 10), id),
};

const peers = {
  'p-limit'(ids, work, concurrency) {
    const limit = pLimit(concurrency);
    return Promise.all(ids.map(id => limit(work, id)));
  },
  'p-queue'(ids, work, concurrency) {
    const queue = new PQueue({concurrency});
    return Promise.all(ids.map(id => queue.add(() => work(id))));
  },
  'p-map': (ids, work, concurrency) => pMap(ids, work, {concurrency}),
};

const [peer, task] = process.argv[2].split('/');
const ids = Array.from({length: Number(process.argv[3])}, (_, id) => id);

const began = process.hrtime.bigint();
const results = await peers[peer](ids, tasks[task], task === 'sleep' ? 100 : 64);
if (!ids.every(id => results[id] === id)) throw new Error('a result is wrong');
console.log(Number(process.hrtime.bigint() - began) / ids.length);

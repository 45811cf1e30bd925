// Preloaded, stops a process's clocks and timers. They then move only on orders from its parent, so that nothing in a
// test depends on how busy the machine is. { tick: true } passes a second; { shiftSeconds } sets the date alone.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

const RealDate = Date;
const timers = new Set();
let elapsed = 0;
let epoch = Date.now();

function schedule(repeats) {
  return (callback, delay = 0, ...args) => {
    const timer = { due: elapsed + delay, period: repeats ? delay : undefined, fire: () => callback(...args) };
    timer.ref = timer.unref = () => timer;
    timers.add(timer);
    return timer;
  };
}

globalThis.setTimeout = schedule(false);
globalThis.setInterval = schedule(true);
globalThis.clearTimeout = globalThis.clearInterval = (timer) => void timers.delete(timer);
performance.now = () => elapsed;
globalThis.Date = class extends RealDate {
  static now = () => epoch + elapsed;
  constructor(...args) {
    super(...(args.length > 0 ? args : [epoch + elapsed]));
  }
};

/** The ends of the requests that are under way. */
const exchanges = new Set();
for (const client of ['node:http', 'node:https'].map((name) => process.getBuiltinModule(name))) {
  const { get } = client;
  client.get = (...args) => {
    const request = get(...args);
    const ended = new Promise((resolve) => request.once('close', resolve)).then(() => exchanges.delete(ended));
    exchanges.add(ended);
    return request;
  };
}

async function tick() {
  elapsed += 1000;
  for (const timer of timers) {
    if (timer.due > elapsed) continue;
    if (timer.period === undefined) timers.delete(timer);
    else timer.due = elapsed + timer.period;
    timer.fire();
  }
  await nextTurn();
  // A server that answers takes no time on this clock, and neither does the disk.
  if (exchanges.size > 0) await Promise.race([Promise.all(exchanges), sleep(50)]);
  do await nextTurn();
  while (process.getActiveResourcesInfo().some((kind) => /FSReq|CloseReq/.test(kind)));
}

process.on('message', async (order) => {
  if (order.tick) await tick();
  else if (order.shiftSeconds) epoch += order.shiftSeconds * 1000;
  else return;
  process.send('done');
});

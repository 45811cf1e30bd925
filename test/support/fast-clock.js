// Preloaded as fast-clock.js?speed=N, makes a process's timers and clocks run N times as fast.
const speed = Number(new URL(import.meta.url).searchParams.get('speed'));

for (const name of ['setTimeout', 'setInterval']) {
  const real = globalThis[name];
  globalThis[name] = (callback, delay = 0, ...rest) => real(callback, delay / speed, ...rest);
}

for (const clock of [performance, Date]) {
  const real = clock.now.bind(clock);
  const origin = real();
  clock.now = () => origin + Math.round((real() - origin) * speed);
}

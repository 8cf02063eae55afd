// A JIT with helper threads and an event loop. Usage: node self_timed.js AMOUNT LIMIT_US [NOTES]
const [amount, limitUs] = process.argv.slice(2).map(Number);

function note(word) {
  if (process.argv[4]) require("fs").appendFileSync(process.argv[4], `${word}\n`);
}

function work(steps) {
  let state = 1;
  for (let i = 0; i < steps; i++) state = (Math.imul(state, 1103515245) + 1) | 0;
  return state;
}

note("run");
for (let i = 0; i < 2000; i++) work(2000);
setTimeout(() => {
  const start = performance.now();
  work(amount);
  const elapsedUs = (performance.now() - start) * 1e3;
  console.log(`lull-sample: elapsed ${elapsedUs.toFixed(1)} us`);
  process.exitCode = limitUs && elapsedUs >= limitUs ? 1 : 0;
  if (!process.exitCode) note("passed");
}, 10);

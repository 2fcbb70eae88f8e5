const report = (line) => fetch(`report/${line}`);
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function attempt(name, action) {
  try {
    await action();
    await report(`${name}-allowed`);
  } catch {
    await report(`${name}-refused`);
  }
}

if (location.search) {
  await report('navigated');
} else {
  await report(window.inlineRan ? 'inline-allowed' : 'inline-refused');
  await attempt('eval', () => new Function('return 1')());
  await attempt('fetch', () => fetch('data:text/plain,elsewhere'));
  // The guard on links arrives once the page has loaded, and replaces window.open too.
  while (String(window.open).includes('[native code]')) await pause(50);
  // A call into Go has WebKit install its signal handlers.
  window.runtime.LogPrint('the probe is running');
  document.querySelector('a').click();
  document.querySelector('form').submit();
  await pause(2000);
  await report('stayed');
  await report('merge');
}

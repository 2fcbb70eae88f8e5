// Stands in for the scripts that Wails puts in the page. METHODS is defined just before this.
{
  const listeners = new EventTarget();
  const events = new EventSource('/events');
  events.onmessage = (message) => {
    const { name, data } = JSON.parse(message.data);
    listeners.dispatchEvent(new CustomEvent(name, { detail: data }));
  };
  // Calls wait for the stream, so that no event that follows one is missed.
  const listening = new Promise((resolve) => (events.onopen = resolve));

  const call = async (method, args) => {
    await listening;
    const response = await fetch(`/call/${method}`, { method: 'POST', body: JSON.stringify(args) });
    const { result, error } = await response.json();
    if (error) throw new Error(error);
    return result;
  };

  window.go = { api: { Backend: Object.fromEntries(METHODS.map((name) => [name, (...args) => call(name, args)])) } };
  window.runtime = {
    EventsOn(name, callback) {
      const listener = (event) => callback(event.detail);
      listeners.addEventListener(name, listener);
      return () => listeners.removeEventListener(name, listener);
    },
  };
}

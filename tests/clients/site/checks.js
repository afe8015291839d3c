// Each check gives what it saw, and chromium_test.cpp compares that with what it should have.

const next = (target, type) =>
  new Promise((resolve) => target.addEventListener(type, resolve, { once: true }));

const checks = {
  async post() {
    const response = await fetch('/echo', { method: 'POST', body: 'grüße' });
    return `${response.status} ${await response.text()}`;
  },

  async range() {
    const response = await fetch('/digits.txt', { headers: { Range: 'bytes=2-4' } });
    return `${response.status} ${response.headers.get('Content-Range')} ${await response.text()}`;
  },

  async condition() {
    const tag = (await fetch('/digits.txt', { method: 'HEAD' })).headers.get('ETag');
    return (await fetch('/digits.txt', { headers: { 'If-None-Match': tag } })).status;
  },

  // The stream ends after two, and the browser reconnects by itself for the third.
  async events() {
    const source = new EventSource('/events');
    const seen = [];
    for (const type of ['message', 'news', 'message']) {
      const event = await next(source, type);
      seen.push(`${event.lastEventId} ${event.data.replace('\n', '|')}`);
    }
    source.close();
    return seen.join(', ');
  },

  async socket() {
    const socket = new WebSocket(`ws://${location.host}/socket`, ['v1', 'v2']);
    socket.binaryType = 'arraybuffer';
    const echo = async (message) => {
      socket.send(message);
      return (await next(socket, 'message')).data;
    };
    await next(socket, 'open');
    const text = 'grüße '.repeat(50000);
    const seen = [
      `${socket.protocol} ${socket.extensions.split(';')[0]}`,
      `text ${(await echo(text)) === text}`,
      `bytes ${new Uint8Array(await echo(Uint8Array.of(0, 128, 255)))}`,
    ];
    socket.send('leave');
    const { code, reason, wasClean } = await next(socket, 'close');
    return [...seen, `${code} ${reason} ${wasClean}`].join(', ');
  },
};

const lines = [];
for (const [name, check] of Object.entries(checks)) {
  lines.push(`${name}: ${await check().catch(String)}`);
}
await fetch('/report', { method: 'POST', body: lines.join('\n') });

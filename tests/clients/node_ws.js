// Usage: node node_ws.js PATH_OF_WS HOST:PORT SCENARIO
'use strict';

const assert = require('node:assert/strict');
const { once } = require('node:events');

const [library, address, scenario] = process.argv.slice(2);
const WebSocket = require(library);

async function open(options = {}, protocols = []) {
  const socket = new WebSocket(`ws://${address}/socket`, protocols, {
    perMessageDeflate: false,
    ...options,
  });
  await once(socket, 'open');
  return socket;
}

async function expectMessage(socket, expected) {
  const [bytes, isBinary] = await once(socket, 'message');
  assert.deepEqual(isBinary ? bytes : bytes.toString(), expected);
}

function expectEcho(socket, message) {
  socket.send(message);
  return expectMessage(socket, message);
}

async function expectClose(socket, code, reason) {
  const [actualCode, actualReason] = await once(socket, 'close');
  assert.deepEqual([actualCode, actualReason.toString()], [code, reason]);
}

const scenarios = {
  async echo() {
    const socket = await open();
    await expectEcho(socket, 'grüße 🌍');
    // On both sides of where a length takes more bytes.
    for (const size of [0, 125, 126, 65535, 65536, 2 << 20]) {
      await expectEcho(socket, Buffer.alloc(size, 'c0ffee', 'hex'));
    }
  },

  async fragments() {
    const socket = await open();
    const bytes = Buffer.from('a🌍z');
    socket.send(bytes.subarray(0, 3), { binary: false, fin: false });
    socket.ping('there?');
    assert.equal((await once(socket, 'pong')).toString(), 'there?');
    socket.send('', { fin: false });
    socket.send(bytes.subarray(3), { binary: false });
    await expectMessage(socket, 'a🌍z');
  },

  async subprotocol() {
    assert.equal((await open({}, ['v0', 'v1', 'v2'])).protocol, 'v2');
    assert.equal((await open({}, ['v1'])).protocol, 'v1');
  },

  async compression() {
    const text = 'again and '.repeat(20000);
    for (const perMessageDeflate of [true, { serverMaxWindowBits: 9 }]) {
      let connection;
      const socket = new WebSocket(`ws://${address}/socket`, { perMessageDeflate });
      socket.on('upgrade', (response) => (connection = response.socket));
      await once(socket, 'open');
      await expectEcho(socket, text);
      await expectEcho(socket, text);
      assert.ok(connection.bytesWritten < text.length / 10);
      assert.ok(connection.bytesRead < text.length / 10);
    }
  },

  async closing() {
    const socket = await open();
    socket.close(4000, 'goodbye');
    await expectClose(socket, 4000, '');
  },

  async closed() {
    const asked = await open();
    asked.send('leave');
    await expectClose(asked, 4001, 'as asked');

    const garbled = await open();
    garbled.send(Buffer.from([0xff]), { binary: false });
    await expectClose(garbled, 1007, '');

    const greedy = await open({ perMessageDeflate: true });
    greedy.send(Buffer.alloc((16 << 20) + 1));
    await expectClose(greedy, 1009, '');
  },

  async origin() {
    await assert.rejects(open({ origin: 'https://other.test' }), /403/);
    await expectEcho(await open({ origin: `http://${address}` }), 'own');
  },
};

scenarios[scenario]().then(() => process.stdout.write('passed\n', () => process.exit()));

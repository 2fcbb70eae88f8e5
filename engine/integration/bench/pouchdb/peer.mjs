// A PouchDB peer on LevelDB. It answers the requests of ../messages.go, one line of JSON each.
// The first member serves HTTP on loopback, and the other keeps a live two-way sync with it.
import { createHash } from 'node:crypto';
import { writeSync } from 'node:fs';
import { Agent } from 'node:http';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import expressPouchDB from 'express-pouchdb';
import PouchDB from 'pouchdb';

const BATCH_SIZE = 1000;
const REPLY_FILE = 3;
const POLL_MS = 5;
const PATIENCE_MS = 300_000;

const clock = process.hrtime.bigint;
const Store = PouchDB.defaults({ prefix: `${process.env.DOLTSWARM_BENCH_DIR}/` });
const items = new Store('items');
let source, replication, sighting;

const docId = (row) => row.toString().padStart(8, '0');

function newItem(row) {
  const text = createHash('sha512').update(`item ${row}`).digest('base64url');
  return { _id: docId(row), name: text.slice(0, 20), qty: row % 1000, note: text.slice(20, 80) };
}

async function setQty({ row, qty }) {
  const doc = await items.get(docId(row));
  doc.qty = qty;
  await items.put(doc);
}

async function holds({ row, qty }) {
  try {
    return (await items.get(docId(row))).qty === qty;
  } catch (error) {
    if (error.status === 404) return false;
    throw error;
  }
}

async function awaitCells({ cells = [] }) {
  const deadline = Date.now() + PATIENCE_MS;
  for (const cell of cells) {
    while (!(await holds(cell))) {
      if (Date.now() > deadline) throw new Error(`row ${cell.row} did not arrive`);
      await delay(POLL_MS);
    }
  }
}

// An operation may return fields of the reply, its own times among them.
const operations = {
  hello() {},
  async create() { await items.info(); },
  open: awaitCells,
  await: awaitCells,
  async close() {
    await operations.disconnect();
    await items.close();
  },

  share: () => new Promise((resolve, reject) => {
    const server = expressPouchDB(Store, { mode: 'minimumForPouchDB' })
      .listen(0, '127.0.0.1', () => resolve({ text: `http://127.0.0.1:${server.address().port}/items` }))
      .on('error', reject);
  }),
  async join(request) {
    const agent = new Agent({ keepAlive: true });
    source = new PouchDB(request.text, { fetch: (url, init) => PouchDB.fetch(url, { ...init, agent }) });
    await PouchDB.replicate(source, items, { batch_size: BATCH_SIZE });
    await awaitCells(request);
  },
  connect() {
    replication = PouchDB.sync(items, source, { live: true, retry: true, batch_size: BATCH_SIZE });
  },
  async disconnect() {
    replication?.cancel();
    await replication;
    replication = undefined;
  },

  async insert({ first, count }) {
    const docs = Array.from({ length: count }, (_, n) => newItem(first + n));
    const began = clock();
    const refused = (await items.bulkDocs(docs)).find((result) => !result.ok);
    if (refused) throw refused;
    return { began };
  },
  write: ({ cells }) => setQty(cells[0]),
  async burst({ writers, limit }) {
    const end = clock() + BigInt(limit);
    const counts = await Promise.all(writers.map(async ({ first, span, stride, skip, qty, count }) => {
      let n = 0;
      for (; n < count && clock() < end; n++) await setQty({ row: first + ((skip + n) * stride) % span, qty: qty + n });
      return n;
    }));
    return { counts };
  },

  // watch reads a cell whenever its document changes. watched says when it first had its value.
  async watch({ cells: [cell] }) {
    const { update_seq: since } = await items.info();
    const changes = items.changes({ since, live: true });
    sighting = new Promise((resolve, reject) => {
      changes.on('error', reject).on('change', async ({ id }) => {
        if (id === docId(cell.row) && await holds(cell)) {
          resolve({ ended: clock() });
          changes.cancel();
        }
      });
    });
    await delay(2); // lets the feed finish its first look
  },
  watched: () => sighting,

  async digest() {
    const hash = createHash('sha256');
    for (const { doc } of (await items.allDocs({ include_docs: true })).rows) {
      hash.update(`${Number(doc._id)} ${doc.name} ${doc.qty} ${doc.note}\n`);
    }
    return { text: hash.digest('hex') };
  },
};

async function answer(request) {
  const began = clock();
  try {
    const fields = await operations[request.op](request);
    return { began, ended: clock(), ...fields };
  } catch (error) {
    return { error: String(error) };
  }
}

createInterface({ input: process.stdin })
  .on('line', async (line) => {
    const request = JSON.parse(line);
    const reply = { call: request.call, ...await answer(request) };
    writeSync(REPLY_FILE, `${JSON.stringify(reply, (_, value) => (typeof value === 'bigint' ? Number(value) : value))}\n`);
  })
  .on('close', () => process.exit(0));

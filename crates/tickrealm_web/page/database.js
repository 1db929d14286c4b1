// A save in IndexedDB. It is an SQLite file in chunks, so that a commit writes only what has changed. Each write is one
// transaction, after which the whole file is there.

/** A browser stores larger values in a slower way, which a page that is closing cannot finish. */
const CHUNK_BYTES = 16 << 10;

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * @param {Uint8Array} save
 * @param {number} index
 */
function chunkOf(save, index) {
  return save.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES);
}

export class SaveDatabase {
  #database;
  #id;
  /** What was last read or written. */
  #save = new Uint8Array();
  #writes = 0;
  /** @type {Map<number, number>} The chunks that may not be stored yet, with the write that last changed each. */
  #unconfirmed = new Map();

  /**
   * @param {IDBDatabase} database
   * @param {string} id
   */
  constructor(database, id) {
    this.#database = database;
    this.#id = id;
  }

  /** @param {string} id What tells this game's save from others on the same site. */
  static async open(id) {
    const opening = indexedDB.open("tickrealm", 1);
    opening.onupgradeneeded = () => opening.result.createObjectStore("saves");
    return new SaveDatabase(await resultOf(opening), id);
  }

  /** @param {number} first */
  #chunksFrom(first) {
    return IDBKeyRange.bound([this.#id, first], [this.#id, Infinity]);
  }

  /** Call it before the first write. It is empty if there is no save. */
  async read() {
    const chunks = await resultOf(this.#database.transaction("saves").objectStore("saves").getAll(this.#chunksFrom(0)));
    this.#save = new Uint8Array(await new Blob(chunks).arrayBuffer());
    return this.#save;
  }

  /**
   * An earlier write may still fail, so this also writes all that those have changed.
   * @param {Uint8Array<ArrayBuffer>} save
   */
  async write(save) {
    const [write, count] = [++this.#writes, Math.ceil(save.length / CHUNK_BYTES)];
    for (let index = 0; index < count; index++) {
      const [before, after] = [chunkOf(this.#save, index), chunkOf(save, index)];
      if (before.length !== after.length || indexedDB.cmp(before, after) !== 0) {
        this.#unconfirmed.set(index, write);
      }
    }
    this.#save = save;

    const transaction = this.#database.transaction("saves", "readwrite", { durability: "strict" });
    const store = transaction.objectStore("saves");
    // A view would be stored with the whole of its buffer.
    this.#unconfirmed.forEach((_, index) => store.put(chunkOf(save, index).slice(), [this.#id, index]));
    store.delete(this.#chunksFrom(count));
    // Without this, a page that is closing would lose the write.
    transaction.commit();
    await new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    this.#unconfirmed.forEach((changedIn, index) => changedIn <= write && this.#unconfirmed.delete(index));
  }
}

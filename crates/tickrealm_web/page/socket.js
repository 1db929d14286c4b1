// A WebSocket that the program polls. A binary message is a frame, and a text message is the server's farewell.

/** The server sends something at least every ten seconds, if only an empty message, since a page cannot see pings. */
const SILENT_SECONDS = 20;
/** After the device has slept, a connection that still works shows it within this time. */
const SECONDS_AFTER_SLEEP = 12;

/** @type {Set<Socket>} */
const open = new Set();

export class Socket {
  hasOpened = false;
  /** @type {string | undefined} Set once it has ended. It is empty if the server gave no reason. */
  farewell;

  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Uint8Array[]} */
  #received = [];
  #receivedBytes = 0;
  /** @type {Uint8Array<ArrayBuffer>[]} */
  #unsent = [];
  #silentSeconds = 0;
  #checkedAt = Date.now();
  #watchdog = setInterval(() => this.#checkSilence(), 1000);

  /**
   * @param {string} url
   * @param {number} maxQueuedBytes
   */
  constructor(url, maxQueuedBytes) {
    open.add(this);
    try {
      this.#socket = new WebSocket(url);
    } catch (error) {
      console.error(error);
      this.close();
      return;
    }
    this.#socket.binaryType = "arraybuffer";
    this.#socket.addEventListener("open", () => {
      this.hasOpened = true;
      this.#unsent.splice(0).forEach((frame) => this.#socket?.send(frame));
    });
    this.#socket.addEventListener("close", () => this.close());
    this.#socket.addEventListener("message", ({ data }) => {
      this.#silentSeconds = 0;
      if (typeof data === "string") {
        this.farewell ??= data;
        this.close();
      } else if (this.#receivedBytes > maxQueuedBytes) {
        this.close();
      } else {
        this.#received.push(new Uint8Array(data));
        this.#receivedBytes += data.byteLength;
      }
    });
  }

  /** It counts its own calls, since time in which the page was frozen says nothing about the server. */
  #checkSilence() {
    const hasSlept = Date.now() - this.#checkedAt > 1000 * SILENT_SECONDS;
    this.#checkedAt = Date.now();
    this.#silentSeconds = Math.max(this.#silentSeconds + 1, hasSlept ? SILENT_SECONDS - SECONDS_AFTER_SLEEP : 0);
    if (this.#silentSeconds > SILENT_SECONDS) {
      this.close();
    }
  }

  /** @param {Uint8Array} frame A view of the program's memory, which must be copied. */
  send(frame) {
    if (this.hasOpened) {
      this.#socket?.send(frame.slice());
    } else {
      this.#unsent.push(frame.slice());
    }
  }

  take() {
    const frame = this.#received.shift();
    this.#receivedBytes -= frame?.length ?? 0;
    return frame;
  }

  close() {
    this.farewell ??= "";
    clearInterval(this.#watchdog);
    this.#socket?.close();
    open.delete(this);
  }
}

/** The browser would go on answering pings, and the character would stay in the world. */
export function closeSockets() {
  open.forEach((socket) => socket.close());
}

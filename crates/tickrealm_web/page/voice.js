// Records speech, and codes it as the bare Opus packets that native players send and hear.

const FORMAT = { codec: "opus", sampleRate: 48_000, numberOfChannels: 1 };

let isSupported = false;

export async function detectVoice() {
  if ("AudioEncoder" in window && "AudioDecoder" in window && "mediaDevices" in navigator) {
    const answers = [AudioEncoder.isConfigSupported(FORMAT), AudioDecoder.isConfigSupported(FORMAT)];
    isSupported = (await Promise.allSettled(answers)).every((it) => it.status === "fulfilled" && it.value.supported);
  }
}

export function hasVoice() {
  return isSupported;
}

/** The microphone, which is on until this is closed. */
export class Recorder {
  #context = new AudioContext();
  /** @type {MediaStream | undefined} */
  #stream;
  /** @type {Float32Array[]} */
  #chunks = [];
  /** @type {string | undefined} */
  #error;
  #isClosed = false;

  constructor() {
    this.#open()
      .catch((/** @type {Error} */ error) => (this.#error = error.message))
      // The button may have been let go while the browser asked for permission.
      .finally(() => this.#isClosed && this.close());
  }

  async #open() {
    this.#stream = await navigator.mediaDevices.getUserMedia({ audio: { channelCount: 1, echoCancellation: true } });
    await this.#context.audioWorklet.addModule(new URL("microphone.js", import.meta.url));
    const options = { numberOfOutputs: 0, processorOptions: FORMAT };
    const node = new AudioWorkletNode(this.#context, "microphone", options);
    node.port.onmessage = ({ data }) => this.#chunks.push(data);
    this.#context.createMediaStreamSource(this.#stream).connect(node);
  }

  takeSamples() {
    return Float32Array.from(this.#chunks.splice(0).flatMap((chunk) => [...chunk]));
  }

  takeError() {
    const error = this.#error;
    this.#error = undefined;
    return error;
  }

  close() {
    this.#stream?.getTracks().forEach((track) => track.stop());
    if (!this.#isClosed) {
      this.#context.close().catch(console.warn);
    }
    this.#isClosed = true;
  }
}

export class OpusEncoder {
  /** @type {Uint8Array[]} */
  #packets = [];
  #microseconds = 0;
  #encoder = new AudioEncoder({
    output: (chunk) => {
      const packet = new Uint8Array(chunk.byteLength);
      chunk.copyTo(packet);
      this.#packets.push(packet);
    },
    error: console.error,
  });

  /**
   * @param {number} bitrate
   * @param {number} frameDuration In microseconds.
   */
  constructor(bitrate, frameDuration) {
    this.#encoder.configure({ ...FORMAT, bitrate, opus: { frameDuration } });
  }

  /** @param {Float32Array<ArrayBuffer>} data */
  push(data) {
    const timestamp = this.#microseconds;
    const audio = new AudioData({ ...FORMAT, format: "f32-planar", numberOfFrames: data.length, timestamp, data });
    this.#microseconds += audio.duration;
    if (this.#encoder.state === "configured") {
      this.#encoder.encode(audio);
    }
    audio.close();
  }

  take() {
    return this.#packets.shift();
  }

  close() {
    if (this.#encoder.state !== "closed") {
      this.#encoder.close();
    }
  }
}

export class OpusDecoder {
  /** @type {Float32Array[]} */
  #decoded = [];
  /** @type {AudioDecoder | undefined} */
  #decoder;

  /** @param {Uint8Array} data */
  push(data) {
    // A packet that is not valid Opus closes the decoder.
    if (this.#decoder?.state !== "configured") {
      this.#decoder = new AudioDecoder({ output: (audio) => this.#keep(audio), error: () => {} });
      this.#decoder.configure(FORMAT);
    }
    this.#decoder.decode(new EncodedAudioChunk({ type: "key", timestamp: 0, data }));
  }

  /** @param {AudioData} audio */
  #keep(audio) {
    const samples = new Float32Array(audio.numberOfFrames);
    audio.copyTo(samples, { planeIndex: 0, format: "f32-planar" });
    audio.close();
    this.#decoded.push(samples);
  }

  take() {
    return this.#decoded.shift();
  }

  close() {
    if (this.#decoder?.state === "configured") {
      this.#decoder.close();
    }
  }
}

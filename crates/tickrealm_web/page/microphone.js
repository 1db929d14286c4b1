// An audio worklet that passes the microphone's samples to the page, at the rate that it is given.

const CHUNK_SAMPLES = 960;

class Microphone extends AudioWorkletProcessor {
  #step;
  #last = 0;
  #between = 0;
  /** @type {number[]} */
  #samples = [];

  /** @param {{ processorOptions: { sampleRate: number } }} options */
  constructor(options) {
    super();
    this.#step = sampleRate / options.processorOptions.sampleRate;
  }

  /** @param {Float32Array[][]} inputs */
  process(inputs) {
    for (const next of inputs[0]?.[0] ?? []) {
      for (; this.#between < 1; this.#between += this.#step) {
        this.#samples.push(this.#last + (next - this.#last) * this.#between);
      }
      this.#last = next;
      this.#between -= 1;
    }
    if (this.#samples.length >= CHUNK_SAMPLES) {
      this.port.postMessage(Float32Array.from(this.#samples.splice(0)));
    }
    return true;
  }
}

registerProcessor("microphone", Microphone);

// A browser allows sound only after a click or a key, and Safari only if that very event resumes it.

/** How long sounds are made at a stretch, before the page gets to draw. */
const SLICE_MILLISECONDS = 6;

/** @type {Set<AudioContext>} */
const contexts = new Set();
let isAllowed = false;
let sliceStart = 0;

export function unlockSoundOnInput() {
  // The mixer makes its own context, and this is the only way to get at it.
  window.AudioContext = class extends AudioContext {
    /** @param {AudioContextOptions} [options] */
    constructor(options) {
      super(options);
      contexts.add(this);
      this.addEventListener("statechange", () => this.state === "closed" && contexts.delete(this));
    }
  };
  const unlock = () => {
    isAllowed = true;
    contexts.forEach((context) => context.state !== "running" && context.resume().catch(console.warn));
  };
  for (const type of ["pointerup", "touchend", "keydown"]) {
    addEventListener(type, unlock, { capture: true });
  }
}

export function isSoundAllowed() {
  return isAllowed;
}

export function stopSound() {
  contexts.forEach((context) => context.close().catch(console.warn));
}

/** @returns {Promise<void> | undefined} */
export function pauseIfDue() {
  if (performance.now() - sliceStart < SLICE_MILLISECONDS) {
    return undefined;
  }
  // A timer would be slowed down in a hidden tab.
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      sliceStart = performance.now();
      resolve();
    };
    port2.postMessage(null);
  });
}

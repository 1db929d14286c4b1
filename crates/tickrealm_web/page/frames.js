// A browser gives a hidden tab no animation frames, and slows its timers. A worker's timer stands in, so that the game
// keeps reading its socket, and a game with no server keeps ticking.

let isStopped = false;

export function keepFramesComing() {
  const request = window.requestAnimationFrame.bind(window);
  const cancel = window.cancelAnimationFrame.bind(window);
  /** @type {Map<number, FrameRequestCallback>} */
  const waiting = new Map();
  const run = (/** @type {number} */ id, /** @type {number} */ time) => {
    const callback = waiting.get(id);
    waiting.delete(id);
    if (!isStopped) {
      callback?.(time);
    }
  };
  window.requestAnimationFrame = (callback) => {
    /** @type {number} */
    const id = request((time) => run(id, time));
    waiting.set(id, callback);
    return id;
  };
  window.cancelAnimationFrame = (id) => {
    waiting.delete(id);
    cancel(id);
  };

  const timer = new Worker(new URL("timer.js", import.meta.url));
  timer.addEventListener("message", () => {
    timer.postMessage(null);
    for (const id of document.hidden ? [...waiting.keys()] : []) {
      cancel(id);
      run(id, performance.now());
    }
  });
  timer.postMessage(null);
}

export function stopFrames() {
  isStopped = true;
}

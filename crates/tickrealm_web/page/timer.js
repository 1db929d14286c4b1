// A worker that answers each message a moment later. Since it waits to be asked, answers never pile up.

addEventListener("message", () => setTimeout(() => postMessage(null), 200));

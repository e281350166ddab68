// What a tab keeps until it is closed.
//
// Inside a platform's frame that is only memory. The browser may refuse a frame its storage, and where it does not,
// the frame must not get the key of another tab, nor leave its own session to the next frame.

export const isFramed = window.parent !== window;

function inMemory() {
  const values = new Map();
  return {
    getItem: (name) => values.get(name) ?? null,
    setItem: (name, value) => values.set(name, value),
    removeItem: (name) => values.delete(name),
    clear: () => values.clear(),
  };
}

export const tabStorage = isFramed ? inMemory() : sessionStorage;

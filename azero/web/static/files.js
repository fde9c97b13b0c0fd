// The last few files that were loaded. They are needed to pick another game, and to save.

const STORE = "files";
const MOST_FILES = 10;

const inMemory = new Map(); // for a browser that stores nothing

function answer(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function openStore() {
  const request = indexedDB.open("azero");
  request.onupgradeneeded = () => request.result.createObjectStore(STORE);
  return (await answer(request)).transaction(STORE, "readwrite").objectStore(STORE);
}

/** Returns the key that `keptFile` takes. The file is copied, since its original may change. */
export async function keepFile(original, key = Date.now()) {
  const file = new File([await original.arrayBuffer()], original.name);
  inMemory.clear();
  inMemory.set(key, file);
  try {
    const store = await openStore();
    await answer(store.put(file, key));
    for (const old of (await answer(store.getAllKeys())).slice(0, -MOST_FILES)) store.delete(old);
  } catch {
    // It lasts until the reload.
  }
  return key;
}

/** Nothing, if the browser no longer has it. */
export async function keptFile(key) {
  return inMemory.get(key) ?? openStore().then((store) => answer(store.get(key))).catch(() => undefined);
}

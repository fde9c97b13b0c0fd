// The last few files with several games, kept so that another can be picked after a reload.

const STORE = "files";
const MOST_FILES = 3;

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
export async function keepFile(original) {
  const [key, file] = [Date.now(), new File([await original.arrayBuffer()], original.name)];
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

export async function keptFile(key) {
  const file = inMemory.get(key) ?? (await answer((await openStore()).get(key)));
  if (!file) throw new Error("The browser no longer has that file: load it again.");
  return file;
}

// The browser's IndexedDB, for what is too large or too lasting for sessionStorage.

/**
 * Runs one request in a transaction of its own.
 * @template T
 * @param {string} database Each has one table.
 * @param {string} table
 * @param {(records: IDBObjectStore) => IDBRequest<T>} action
 * @returns {Promise<T>}
 */
export function inDatabase(database, table, action) {
  return new Promise((resolve, reject) => {
    const opening = indexedDB.open(database);
    opening.onupgradeneeded = () => opening.result.createObjectStore(table);
    opening.onerror = () => reject(opening.error);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction(table, "readwrite");
      const request = action(transaction.objectStore(table));
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
      opening.result.close();
    };
  });
}

// Local storage, which a browser may refuse. What is kept there is a convenience, so the game goes on without it.

/**
 * @param {string} key
 * @param {"localStorage" | "sessionStorage"} [storage] The second is this tab's own.
 */
export function recall(key, storage = "localStorage") {
  try {
    return window[storage].getItem(`tickrealm/${key}`);
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {string | null} value `null` removes it.
 * @param {"localStorage" | "sessionStorage"} [storage]
 */
export function remember(key, value, storage = "localStorage") {
  try {
    if (value === null) {
      window[storage].removeItem(`tickrealm/${key}`);
    } else {
      window[storage].setItem(`tickrealm/${key}`, value);
    }
  } catch (error) {
    console.warn(`${key} cannot be kept: ${error}`);
  }
}

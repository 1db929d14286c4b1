// Local storage, which a browser may refuse. What is kept there is a convenience, so the game goes on without it.

/** @param {string} key */
export function recall(key) {
  try {
    return localStorage.getItem(`tickrealm/${key}`);
  } catch {
    return null;
  }
}

/**
 * @param {string} key
 * @param {string | null} value `null` removes it.
 */
export function remember(key, value) {
  try {
    if (value === null) {
      localStorage.removeItem(`tickrealm/${key}`);
    } else {
      localStorage.setItem(`tickrealm/${key}`, value);
    }
  } catch (error) {
    console.warn(`${key} cannot be kept: ${error}`);
  }
}

//! Saving, loading, and many worlds.

// The module that `tickrealm web build` generates beside the page's files.

export default function start(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;

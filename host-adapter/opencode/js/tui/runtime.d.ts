// The modules that both TUIs supply. Unlike their bare names, these ids also resolve in a tarball install.

declare module "opentui:runtime-module:solid-js" {
  export function createSignal<Value>(value: Value): [() => Value, (value: Value) => void]
  export function createEffect(effect: () => void): void
  export function createMemo<Value>(compute: () => Value): () => Value
  export function onCleanup(cleanup: () => void): void
}

declare module "opentui:runtime-module:%40opentui%2Fsolid" {
  export function createElement(tag: string): object
  export function setProp(node: object, name: string, value: unknown): void
  export function insert(parent: object, content: unknown): void
}

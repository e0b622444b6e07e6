/** Facts about this package. The program that writes the package generates `bundle.js`. */
declare const bundle: {
  /** The plugin's id, and the name of its channel between the server and the TUI. */
  name: string
  /** The version of `protocol.d.ts` that these shims were written with. */
  protocol: string
} & (
  | {
      /** The engine, relative to the package. */
      binary: string
      engines?: undefined
    }
  | {
      /** For each platform, such as `linux-x64`, the npm package with its engine and the path in it. */
      engines: Record<string, { package: string; binary: string } | undefined>
    }
)
export default bundle

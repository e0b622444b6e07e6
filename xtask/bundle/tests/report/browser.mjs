// Opens a page in Chromium, and writes what a reader would meet as JSON: browser.mjs PLAYWRIGHT CHROMIUM PAGE

import { createRequire } from "node:module"
import { pathToFileURL } from "node:url"

const [playwright, executablePath, file] = process.argv.slice(2)
const { chromium } = createRequire(import.meta.url)(playwright)
const browser = await chromium.launch({ executablePath })
try {
  const page = await browser.newPage()
  const address = pathToFileURL(file).href
  const troubles = []
  page.on("request", (request) => request.url() === address || troubles.push(`loads ${request.url()}`))
  page.on("console", (message) => troubles.push(message.text()))
  page.on("pageerror", (error) => troubles.push(error.message))
  await page.goto(address)

  for (const width of [360, 1280]) {
    await page.setViewportSize({ width, height: 800 })
    if (await page.evaluate(() => document.documentElement.scrollWidth > window.innerWidth))
      troubles.push(`it is too wide for ${width} pixels`)
  }
  const sizes = (selector) =>
    page
      .locator(selector)
      .evaluateAll((shapes) => shapes.map((shape) => shape.getBoundingClientRect().toJSON()))
  const openCharts = () => page.locator("details:has(svg:visible) summary").allInnerTexts()
  const found = {
    troubles,
    text: await page.locator("body").innerText(),
    foreignElements: await page.locator("script, img, iframe, a").count(),
    dayHeights: (await sizes("svg[aria-label='Cost by day'] rect")).map((bar) => bar.height),
    causeWidths: (await sizes("td.bar rect")).map((bar) => bar.width),
    layerHeights: (await sizes("details[open] path")).map((layer) => layer.height),
    steps: await page.locator("details[open] rect title").allTextContents(),
    openAtFirst: await openCharts(),
  }
  await page.locator("summary").nth(1).click()
  process.stdout.write(JSON.stringify({ ...found, openAfterClick: await openCharts() }))
} finally {
  await browser.close()
}

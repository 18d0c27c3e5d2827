// The browser decodes pictures, since Pyodide has no Pillow. Python reads a small PNG itself:
// that may be a saved attack, in which every grey level counts.
const SMALL_PNG = 128 // pixels a side

readFile = async (file, {most_pixels, side}) => {
  const head = await file.slice(0, 24).arrayBuffer()
  const text = new TextDecoder("latin1").decode(head)
  const size = (at) => new DataView(head).getUint32(at)
  if (/^.PNG.{20}/s.test(text) && Math.max(size(16), size(20)) <= SMALL_PNG) {
    return {content: await base64(file)}
  }
  // This also turns a photo the way that its EXIF says.
  const picture = await createImageBitmap(file, {colorSpaceConversion: "none"}).catch(() => {
    throw new Error(/^.{4}ftyp(he|mif1)/s.test(text)
      ? "This browser cannot read HEIC photos. Export this one as JPEG, or upload a screenshot of it."
      : "The file is damaged, or is not a picture. Try a PNG or a JPEG.")
  })
  if (picture.width * picture.height > most_pixels) {
    throw new Error(`The picture is too large: the limit is ${most_pixels / 1e6} megapixels.`)
  }
  const scale = Math.min(1, side / Math.max(picture.width, picture.height))
  const [width, height] = [picture.width, picture.height].map((n) => Math.ceil(n * scale))
  const pen = element("canvas", {width, height}).getContext("2d")
  // Firefox's resistFingerprinting gives noise for whatever is read back from a canvas.
  if (pen.getImageData(0, 0, width, 1).data.some((level) => level > 4)) {
    throw new Error("This browser hides pictures from pages, to resist fingerprinting. Allow canvas data for this site (the icon in the address bar), or draw the digit.")
  }
  pen.imageSmoothingQuality = "high"
  pen.drawImage(picture, 0, 0, width, height)
  return {content: await base64(pen.getImageData(0, 0, width, height).data), height}
}

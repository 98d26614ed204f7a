// Fits text on a canvas by breaking and cutting it. It is never squeezed.

export function shortened(context: CanvasRenderingContext2D, text: string, width: number): string {
  const whole = context.measureText(text).width;
  if (whole <= width) return text;
  const characters = [...text];
  let length = Math.ceil((characters.length * width) / whole);
  const cut = () => `${characters.slice(0, length).join("").trimEnd()}…`;
  while (length > 0 && context.measureText(cut()).width > width) length--;
  return cut();
}

export function wrapped(
  context: CanvasRenderingContext2D,
  text: string,
  width: number,
  mostLines: number,
): string[] {
  const lines = [""];
  // A line may break after a space, and after any character of Chinese or Japanese.
  for (const word of text.split(/(?<=[\s\u3000-\u9fff])/)) {
    const line = lines.pop() as string;
    const isFull =
      line && lines.length + 1 < mostLines && context.measureText((line + word).trimEnd()).width > width;
    lines.push(...(isFull ? [line, word] : [line + word]));
  }
  return lines.map((line) => shortened(context, line.trim(), width));
}

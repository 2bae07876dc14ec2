// A line that is drawn as far as the current step.

const MAX_POINTS = 200;

/**
 * @param {[x: number, y: number][]} points
 * @param {(value: number) => string} formatY
 * @param {string} nameOfX
 * @returns {(reached: number) => string} The chart's HTML, up to a point.
 */
export function curve(points, formatY, nameOfX, fromZero = false) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [left, right] = [Math.min(...xs), Math.max(...xs)];
  const [bottom, top] = [fromZero ? 0 : Math.min(...ys), Math.max(...ys)];
  const places = points.map(([x, y]) => [
    ((100 * (x - left)) / (right - left || 1)).toFixed(2),
    ((100 * (top - y)) / (top - bottom || 1)).toFixed(2),
  ]);
  const axes =
    `<div class="tv-y"><span>${formatY(top)}</span><span>${formatY(bottom)}</span></div>` +
    `<div class="tv-x"><span>${left.toLocaleString("en-US")}</span><span>${nameOfX}</span>` +
    `<span>${right.toLocaleString("en-US")}</span></div>`;
  const spacing = Math.ceil(points.length / MAX_POINTS);
  return (reached) => {
    const [x, y] = places[reached];
    const line = [...places.slice(0, reached).filter((_, at) => at % spacing === 0), [x, y]].join(
      " ",
    );
    return (
      `${axes}<div class="tv-plot"><svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">` +
      `<polygon points="0,100 ${line} ${x},100"/><polyline points="${line}"/></svg>` +
      `<i style="left:${x}%;top:${y}%"></i></div>`
    );
  };
}

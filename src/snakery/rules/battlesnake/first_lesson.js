// A bot for `battlesnake`. It goes up, until it hits the wall. `node main.js` serves it.

function move(gameState) {
  // This runs before every step. x counts to the right, and y upward, both from 0.
  const x = gameState.you.head.x;
  const y = gameState.you.head.y;
  console.log("My head is at", x, y);

  let direction = "up"; // or "down", "left" or "right"
  return { move: direction };
}

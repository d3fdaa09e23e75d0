// A bot for `battlesnake`. It also runs on play.battlesnake.com: `node main.js` serves it.

const STEPS = { up: [0, 1], right: [1, 0], down: [0, -1], left: [-1, 0] };

/** Take a step that hits nothing, toward the nearest food. (0, 0) is the bottom left. */
function move(gameState) {
  const { board, you } = gameState;
  const taken = board.snakes.flatMap((snake) => snake.body.slice(0, -1));
  const wraps = gameState.game.ruleset.name.includes("wrapped");
  let best = "up";
  let fewestSteps = Infinity;
  for (const [name, [right, up]] of Object.entries(STEPS)) {
    const x = wraps ? (you.head.x + right + board.width) % board.width : you.head.x + right;
    const y = wraps ? (you.head.y + up + board.height) % board.height : you.head.y + up;
    const isOnBoard = x >= 0 && x < board.width && y >= 0 && y < board.height;
    if (!isOnBoard || taken.some((part) => part.x === x && part.y === y)) continue;
    const gaps = board.food.map((food) => Math.abs(food.x - x) + Math.abs(food.y - y));
    const steps = (gaps.length ? Math.min(...gaps) : 0) + Math.random();
    if (steps < fewestSteps) {
      best = name;
      fewestSteps = steps;
    }
  }
  // Next, keep clear of longer snakes' heads, and of dead ends.
  return { move: best };
}

// You can leave the rest as it is.

function info() {
  return { apiversion: "1", color: "#3aa6a6", head: "default", tail: "default" };
}

/** This is called before the first move of a game. */
function start(gameState) {}

/** This is called when the game is over. */
function end(gameState) {}

// The server passes each request to its function. Set HOST=0.0.0.0 to be reached from outside.
const server = require("node:http").createServer({ noDelay: true }, (request, response) => {
  const chunks = [];
  request.on("data", (chunk) => chunks.push(chunk));
  request.on("end", async () => {
    const call = { start, move, end }[request.url.split("/").pop()];
    try {
      const answer = call ? await call(JSON.parse(Buffer.concat(chunks))) : info();
      response.setHeader("Content-Type", "application/json");
      response.end(JSON.stringify(answer ?? {}));
    } catch (error) {
      console.error(error);
      response.writeHead(500).end();
    }
  });
});
const host = process.env.HOST || "127.0.0.1";
server.listen(Number(process.env.PORT || 8000), host, () => {
  console.log(`Serving at http://${host}:${server.address().port}`);
});

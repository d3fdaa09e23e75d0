// A bot for `battlesnake`. It also runs on play.battlesnake.com: `java Main.java` serves it.

import com.sun.net.httpserver.*;
import java.io.IOException;
import java.lang.reflect.*;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.regex.*;

public class Main {
    static final Map<String, Cell> STEPS = Map.of(
        "up", new Cell(0, 1), "right", new Cell(1, 0),
        "down", new Cell(0, -1), "left", new Cell(-1, 0));

    /** Take a step that hits nothing, toward the nearest food. (0, 0) is the bottom left. */
    static String move(GameState state) {
        Board board = state.board();
        Set<Cell> taken = new HashSet<>();
        for (Snake snake : board.snakes()) {
            taken.addAll(snake.body().subList(0, snake.body().size() - 1));
        }
        String best = "up";
        double fewestSteps = Double.POSITIVE_INFINITY;
        for (String name : STEPS.keySet()) {
            int x = state.you().head().x() + STEPS.get(name).x();
            int y = state.you().head().y() + STEPS.get(name).y();
            if (state.game().ruleset().name().contains("wrapped")) {
                x = Math.floorMod(x, board.width());
                y = Math.floorMod(y, board.height());
            }
            boolean isOnBoard = x >= 0 && x < board.width() && y >= 0 && y < board.height();
            if (!isOnBoard || taken.contains(new Cell(x, y))) continue;
            int gap = board.food().isEmpty() ? 0 : Integer.MAX_VALUE;
            for (Cell food : board.food()) {
                gap = Math.min(gap, Math.abs(food.x() - x) + Math.abs(food.y() - y));
            }
            double steps = gap + Math.random();
            if (steps < fewestSteps) {
                best = name;
                fewestSteps = steps;
            }
        }
        // Next, keep clear of longer snakes' heads, and of dead ends.
        return best;
    }

    // You can leave the rest as it is.

    static final String INFO = """
        {"apiversion": "1", "color": "#3aa6a6", "head": "default", "tail": "default"}""";

    /** This is called before the first move of a game. */
    static void start(GameState state) {}

    /** This is called when the game is over. */
    static void end(GameState state) {}

    public static void main(String[] arguments) throws IOException {
        Server.serve();
    }
}

// What a bot is told. To read another key of the request, add a field of that name.
record GameState(Game game, int turn, Board board, Snake you) {}
record Game(String id, Ruleset ruleset, String map, int timeout) {}
record Ruleset(String name, Settings settings) {}
record Settings(int foodSpawnChance, int minimumFood, int hazardDamagePerTurn) {}
record Board(int width, int height, List<Cell> food, List<Cell> hazards, List<Snake> snakes) {}
record Snake(String id, String name, int health, int length, Cell head, List<Cell> body) {}
record Cell(int x, int y) {}

/** It passes each request to its method. Set HOST=0.0.0.0 to be reached from outside. */
class Server {
    static void serve() throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        String host = System.getenv().getOrDefault("HOST", "127.0.0.1");
        int port = Integer.parseInt(System.getenv().getOrDefault("PORT", "8000"));
        HttpServer server = HttpServer.create(new InetSocketAddress(host, port), 0);
        server.createContext("/", Server::reply);
        server.start();
        System.out.println("Serving at http://" + host + ":" + server.getAddress().getPort());
    }

    static void reply(HttpExchange exchange) throws IOException {
        String body = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8);
        String path = exchange.getRequestURI().getPath(), answer = "{}";
        int status = 200;
        try {
            switch (path.substring(path.lastIndexOf('/') + 1)) {
                case "start" -> Main.start(Json.read(body));
                case "move" -> answer = "{\"move\": \"" + Main.move(Json.read(body)) + "\"}";
                case "end" -> Main.end(Json.read(body));
                default -> answer = Main.INFO;
            }
        } catch (Throwable error) {
            error.printStackTrace();
            status = 500;
        }
        byte[] bytes = answer.getBytes(StandardCharsets.UTF_8);
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.sendResponseHeaders(status, bytes.length);
        exchange.getResponseBody().write(bytes);
        exchange.close();
    }
}

/** It turns a request into the records above. You need not read it. */
class Json {
    /** Commas and colons say nothing that the order of the other tokens does not. */
    static final Pattern TOKEN = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|[\\w.+-]+|[\\[\\]{}]");
    static final Pattern ESCAPE = Pattern.compile("\\\\(?:u(....)|(.))");

    static GameState read(String text) throws ReflectiveOperationException {
        Deque<String> tokens = new ArrayDeque<>();
        for (Matcher found = TOKEN.matcher(text); found.find(); ) tokens.add(found.group());
        return (GameState) convert(parse(tokens), GameState.class);
    }

    /** A map, a list, or the text of any other value. */
    static Object parse(Deque<String> tokens) {
        String token = tokens.pop();
        if (token.equals("{")) {
            Map<Object, Object> map = new HashMap<>();
            while (!tokens.element().equals("}")) map.put(parse(tokens), parse(tokens));
            tokens.pop();
            return map;
        }
        if (token.equals("[")) {
            List<Object> list = new ArrayList<>();
            while (!tokens.element().equals("]")) list.add(parse(tokens));
            tokens.pop();
            return list;
        }
        if (!token.startsWith("\"")) return token.equals("null") ? null : token;
        return ESCAPE.matcher(token.substring(1, token.length() - 1)).replaceAll(Json::unescape);
    }

    static String unescape(MatchResult escape) {
        char meant = escape.group(1) != null
            ? (char) Integer.parseInt(escape.group(1), 16)
            : "\b\f\n\r\t\"\\/".charAt("bfnrt\"\\/".indexOf(escape.group(2)));
        return Matcher.quoteReplacement(String.valueOf(meant));
    }

    static Object convert(Object value, Type type) throws ReflectiveOperationException {
        if (type == int.class) return value == null ? 0 : Integer.parseInt((String) value);
        if (type == boolean.class) return "true".equals(value);
        if (type instanceof ParameterizedType listOf) {
            List<Object> list = new ArrayList<>();
            for (Object item : value == null ? List.of() : (List<?>) value) {
                list.add(convert(item, listOf.getActualTypeArguments()[0]));
            }
            return list;
        }
        if (!(value instanceof Map<?, ?> map)) return value;
        RecordComponent[] fields = ((Class<?>) type).getRecordComponents();
        Class<?>[] types = new Class<?>[fields.length];
        Object[] values = new Object[fields.length];
        for (int i = 0; i < fields.length; i++) {
            types[i] = fields[i].getType();
            values[i] = convert(map.get(fields[i].getName()), fields[i].getGenericType());
        }
        return ((Class<?>) type).getDeclaredConstructor(types).newInstance(values);
    }
}

// A bot for `battlesnake`. It goes up, until it hits the wall. `java Main.java` serves it.

import com.sun.net.httpserver.*;
import java.io.IOException;
import java.lang.reflect.*;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.regex.*;

public class Main {
    static String move(GameState state) {
        // This runs before every step. x counts to the right, and y upward, both from 0.
        int x = state.you().head().x();
        int y = state.you().head().y();
        System.out.println("My head is at " + x + " " + y);

        String direction = "up"; // or "down", "left" or "right"
        return direction;
    }

// A quick compiled Battlesnake, on loopback. It takes a safe step toward food.
package main

import (
	"encoding/json"
	"fmt"
	"math/rand"
	"net"
	"net/http"
	"os"
)

type point struct{ X, Y int }

type request struct {
	Board struct {
		Width, Height int
		Food          []point
		Snakes        []struct{ Body []point }
	}
	You struct{ Head point }
}

var steps = map[string]point{"up": {0, 1}, "right": {1, 0}, "down": {0, -1}, "left": {-1, 0}}

func distance(a, b point) int {
	x, y := a.X-b.X, a.Y-b.Y
	if x < 0 {
		x = -x
	}
	if y < 0 {
		y = -y
	}
	return x + y
}

func cost(state *request, cell point) float64 {
	board := &state.Board
	if cell.X < 0 || cell.Y < 0 || cell.X >= board.Width || cell.Y >= board.Height {
		return 1000
	}
	nearest, risk := 100, 0
	for _, food := range board.Food {
		if far := distance(food, cell); far < nearest {
			nearest = far
		}
	}
	for _, snake := range board.Snakes {
		for _, part := range snake.Body[:len(snake.Body)-1] {
			if part == cell {
				return 1000
			}
		}
		if snake.Body[0] != state.You.Head && distance(snake.Body[0], cell) == 1 {
			risk = 20
		}
	}
	return float64(nearest+risk) + 3*rand.Float64()
}

func move(reply http.ResponseWriter, asked *http.Request) {
	var state request
	json.NewDecoder(asked.Body).Decode(&state)
	best, least := "up", 1000.0
	for name, step := range steps {
		cell := point{state.You.Head.X + step.X, state.You.Head.Y + step.Y}
		if own := cost(&state, cell); own < least {
			best, least = name, own
		}
	}
	fmt.Fprintf(reply, `{"move": "%s"}`, best)
}

func main() {
	http.HandleFunc("/move", move)
	http.HandleFunc("/", func(reply http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(reply, `{"apiversion": "1"}`)
	})
	listener, _ := net.Listen("tcp", "127.0.0.1:"+os.Getenv("PORT"))
	fmt.Printf("http://%s\n", listener.Addr())
	http.Serve(listener, nil)
}

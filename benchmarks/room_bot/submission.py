"""A `classic` bot that heads for food by the moves that leave it the most room."""

from snakery import Bot, Move, View


class RoomBot(Bot):
    def move(self, view: View) -> Move:
        rooms = {move: view.room(move) for move in view.safe_moves()}
        most = max(rooms.values(), default=0)
        return view.toward(view.nearest_food, [move for move in rooms if rooms[move] == most])

"""Both games and both generators in plain Python, written from their specifications."""

MASK = 2**64 - 1
SUITS = {0x00: "clubs", 0x10: "hearts", 0x20: "spades", 0x30: "diamonds"}
NET_SIGN = {"clubs": 1, "hearts": -1, "spades": -1, "diamonds": 1}
RANKS = dict(enumerate("A 2 3 4 5 6 7 8 9 10 J Q K".split(), 1))
CARDS = [suit | face for suit in SUITS for face in RANKS]
VALUES = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 10, 10, 11] * 4
PROMPT = "What would you like to do? (0 = stand, 1 = hit): "


def splitmix64(seed):
    while True:
        seed = (seed + 0x9E3779B97F4A7C15) & MASK
        z = (seed ^ seed >> 30) * 0xBF58476D1CE4E5B9 & MASK
        z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
        yield z ^ z >> 31


class JavaRandom:
    def __init__(self, seed):
        self.state = (seed ^ 0x5DEECE66D) % 2**48

    def below(self, bound):
        while True:
            self.state = (self.state * 0x5DEECE66D + 11) % 2**48
            bits = self.state >> 17
            if bound & (bound - 1) == 0:
                return bound * bits >> 31
            if bits - bits % bound + bound - 1 < 2**31:
                return bits % bound


def shuffled(deck, below):
    deck = list(deck)
    for slot in range(len(deck) - 1, 0, -1):
        other = below(slot + 1)
        deck[slot], deck[other] = deck[other], deck[slot]
    return deck


def answers_for(deck, top):
    """The random answers with which Fisher-Yates puts `top` on top of the deck."""
    deck, rest = list(deck), list(deck)
    for card in top:
        rest.remove(card)
    answers = []
    for slot, card in reversed(list(enumerate([*top, *rest]))[1:]):
        answers.append(other := deck.index(card))
        deck[slot], deck[other] = deck[other], deck[slot]
    return answers


def game25_deck(seed):
    words = splitmix64(seed)

    def below(bound):
        return next(b for word in words if (b := word & 0xFF) < 256 - 256 % bound) % bound

    return shuffled(CARDS, below)


def game25(deck):
    lines, tally = [], 0
    for turn, card in enumerate(deck):
        suit, face, player = SUITS[card & 0x30], card & 0xF, turn % 4 + 1
        tally += NET_SIGN[suit] * face
        lines.append(f"Player {player} plays {RANKS[face]} of {suit}, tally {tally}")
        if tally == 25:
            return "\n".join([*lines, f"Player {player} wins\n"])
    return "\n".join([*lines, "No Winner\n"])


def twentyone(deck, answers):
    """What the game prints to a pipe, given the player's answers."""
    cards, answers = iter(deck), iter(answers)
    player, dealer, text = [], [], ""
    for hand in (player, dealer) * 2:
        hand.append(next(cards))
    while True:
        for title, hand in (("Dealer", dealer), ("Player", player)):
            text += f"{title}'s hand: {' '.join(map(str, hand))} = {sum(hand)}\n"
        if sum(player) == 21:
            return text + ("You tied!\n" if sum(dealer) == 21 else "You won!\n")
        if max(sum(player), sum(dealer)) > 21:
            return text + ("You lost...\n" if sum(player) > 21 else "You won!\n")
        text += PROMPT
        if next(answers):
            player.append(next(cards))
        elif sum(dealer) >= 17:
            lead = sum(player) - sum(dealer)
            return text + ("You won!\n" if lead > 0 else "You lost...\n" if lead else "You tied!\n")
        if sum(dealer) < 17:
            dealer.append(next(cards))

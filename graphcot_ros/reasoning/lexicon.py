"""Cuts an instruction into known words. English and Chinese may be mixed."""

import re
import unicodedata
from collections import ChainMap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import takewhile

from graphcot_ros.scene.vocabulary import LANGUAGES, load_vocabulary

UNKNOWN = "unknown"  # may name or describe an object
NEGATION = "negation"
UNSUPPORTED = "unsupported"  # changes what is asked, in a way that is not understood
# kind -> meaning -> the words, comma-separated
_GRAMMAR_WORDS = {
    "pick": {
        "": "pick,pick up,grab,grasp,take,lift,lift up,"
        "拿起,拿起来,拿,抓起,抓起来,抓住,抓取,抓,捡起,捡起来,提起,举起"
    },
    "put": {
        "": "put,place,move,drop,set,stack,"
        "放,放到,放在,摆到,摆在,移到,挪到,丢到,扔到,叠到,叠在,拿到",
        "inside": "放进,放入,装进,丢进,扔进,放进去",
        "down": "put down,set down,放下,放下来",
    },
    "up": {"": "up"},
    "down": {"": "down"},
    "home": {"": "go home,home,回家,回到初始位置,回原位,复位"},
    "stop": {
        "": "stop,halt,freeze,wait,hold on,abort,don't move,do not move,"
        "停,停下,停止,停下来,别动,不要动,等等,等一下"
    },
    "yes": {"": "yes,yeah,correct,是,是的,对,对的,没错"},
    "no": {"": "no,cancel,never mind,neither,不是,不对,算了,取消"},
    "preposition": {
        "inside": "in,into,inside,inside of",
        "on": "on,onto,on top of",
        "under": "under,below,beneath,underneath",
        "next_to": "next to,beside,near,by,close to",
        "touching": "touching,against",
        "left_of": "left of,to the left of,on the left of",
        "right_of": "right of,to the right of,on the right of",
        "in_front_of": "in front of",
        "behind": "behind",
    },
    "postposition": {
        "inside": "里,里面,里边,中,内",
        "on": "上,上面,上边",
        "under": "下,下面,下边,底下",
        "next_to": "旁边,旁,边上,附近",
        "touching": "挨着,贴着",
        "left_of": "左边,左侧,左面,最左边",
        "right_of": "右边,右侧,右面,最右边",
        "in_front_of": "前面,前边,前方",
        "behind": "后面,后边,后方",
    },
    "side": {
        "user left": "on the left,to the left,left,leftmost,on my left,to my left,我左边,我的左边",
        "user right": "on the right,to the right,right,rightmost,on my right,to my right,"
        "我右边,我的右边",
        "user middle": "in the middle,middle,中间",
        "robot_base left": "on your left,to your left,你左边,你的左边",
        "robot_base right": "on your right,to your right,你右边,你的右边",
    },
    "is": {"": "is,是不是"},
    "ask": {
        "": "吗",
        "contents": "what is in,what's in,what is inside,what's inside,"
        "里有什么,里面有什么,里是什么,装着什么",
        "pattern": "what pattern is,what pattern has,what pattern is on,"
        "是什么图案,有什么图案,是什么花纹",
    },
    NEGATION: {
        "": "not,dont,cannot,cant,never,non,avoid,leave,"
        "不,不要,别,没,没有,勿,莫,甭,非,无需,无须,禁止,严禁,避免,切忌"
    },
    # No picture can judge these, so they are never left to one.
    UNSUPPORTED: {
        "": "without,except,besides,but,or,other,another,else,same,all,both,"
        "every,each,two,three,first,second,third,last,next,my,your,his,her,their,big,bigger,biggest,"
        "large,larger,largest,small,smaller,smallest,little,tall,taller,tallest,short,shorter,"
        "shortest,nearest,closest,nearer,closer,farthest,furthest,far,front,back,top,bottom,upper,"
        "lower,between,if,unless,when,after,before,until,later,slowly,gently,away,to,from,off,out,"
        "me,them,除,除了,或,或者,另,另外,其他,别的,"
        "所有,全部,都,每,两,第,最,我,你,他,她,大,小,高,矮,远,近,前,后,之间,如果,要是,等,先,"
        "以后,之前,慢,轻,给,从,出,和,跟"
    },
    "table": {"": "table,desk,桌,桌子,桌面"},
    "pronoun": {"": "it,它"},
    "thing": {"": "one,thing,object,item,东西,物体"},
    "which": {"": "that is,that's,which is"},
    "and": {"": "and,then,and then,并,并且,然后,再"},
    "filler": {
        "": "the,a,an,that,this,please,can you,could you,would you,will you,now,thanks,thank you,"
        "for me,请,请你,帮我,帮忙,麻烦,麻烦你,把,将,的,那个,这个,那只,这只,那本,这本,那根,这根,"
        "那块,这块,"
        "一个,一下,吧,去,谢谢"
    },
}
# Latin words, single other characters, and commas.
_PIECES = re.compile(r"[a-z0-9à-öø-ÿ]+(?:'[a-z]+)?|[^\W_]|[,、]")
_LONGEST_ENTRY = 6
_COMMAS = (",", "、")
_OPENERS = ("the", "a", "an", "this", "that", "把", "将", "那个", "这个")


@dataclass(frozen=True)
class Token:
    text: str
    kind: str
    meaning: str = ""
    labels: frozenset[str] = frozenset()


def tokenize(text: str, taught_names: tuple[str, ...] = ()) -> list[Token]:
    """Longest known entry first. What is not known stays, as an UNKNOWN token."""
    pieces, taught = _pieces(text), {_pieces(name): Token(name, "taught") for name in taught_names}
    lexicon = ChainMap(taught, _lexicon())
    longest = max([_LONGEST_ENTRY, *map(len, taught)])
    tokens: list[Token] = []
    while pieces:
        sizes = range(min(len(pieces), longest), 0, -1)
        size = next((size for size in sizes if pieces[:size] in lexicon), 1)
        token, pieces = lexicon.get(pieces[:size], Token(pieces[0], UNKNOWN)), pieces[size:]
        if token.text.endswith("n't"):
            token = Token(token.text, NEGATION)
        # "the orange, the block" is a list, and no orange block.
        gap = list(takewhile(lambda each: each.kind == "filler", reversed(tokens)))
        earlier = tokens[-1 - len(gap)] if len(gap) < len(tokens) else token
        listed = any(each.text in (*_OPENERS, *_COMMAS) for each in gap)
        if (
            listed
            and earlier is not token
            and earlier.labels
            and token.kind in ("noun", "color", UNKNOWN)
        ):
            tokens.append(Token(f"{earlier.text}, {token.text}", UNSUPPORTED))
        if tokens and tokens[-1].kind == UNKNOWN:
            if token.kind == UNKNOWN:
                token = Token(joined([tokens.pop(), token]), UNKNOWN)
            elif token.text in (
                *_OPENERS,
                *_COMMAS,
            ):  # the word stands before the object's name, not in it
                tokens[-1] = Token(tokens[-1].text, UNSUPPORTED)
        tokens.append(token)
    # 是 answers a question when it stands alone, and is a mere link before an attribute.
    linked = any(token.kind == "ask" for token in tokens)
    return [t for t in tokens if t.kind != "filler" and not (linked and t.text == "是")]


def joined(tokens: Sequence[Token]) -> str:
    words = [token.text for token in tokens]
    return (" " if all(word.isascii() for word in words) else "").join(words)


def _pieces(text: str) -> tuple[str, ...]:
    return tuple(_PIECES.findall(unicodedata.normalize("NFKC", text).casefold().replace("’", "'")))


@cache
def _lexicon() -> dict[tuple[str, ...], Token]:
    vocabulary = load_vocabulary()
    nouns = vocabulary.labels_by_word
    tokens = [Token(word, "noun", labels=labels) for word, labels in nouns.items()]
    # "orange" stays a noun as well, through its labels.
    tokens += [
        Token(word, "color", color, nouns.get(word, frozenset()))
        for color, entry in vocabulary.colors.items()
        for language in LANGUAGES
        for word in entry[language]
    ]
    tokens += [
        Token(word, "attribute", f"{group} {value}")
        for group, values in vocabulary.attributes.items()
        for value, entry in values.items()
        for language in LANGUAGES
        for word in entry[language]
    ]
    tokens += [
        Token(word, kind, meaning)
        for kind, meanings in _GRAMMAR_WORDS.items()
        for meaning, words in meanings.items()
        for word in words.split(",")
    ]
    tokens += [Token(comma, "filler") for comma in _COMMAS]
    return {_pieces(token.text): token for token in tokens}

"""Everything the planner says, in English and Chinese."""

from graphcot_ros.scene.graph import Node
from graphcot_ros.scene.meaning import UNKNOWN_LABEL
from graphcot_ros.scene.vocabulary import LANGUAGES, load_vocabulary

_PHRASES = {
    # Refusals
    "empty": (
        'The instruction is empty: say something like "put the red mug in the box".',
        "指令为空：请说例如“把红色的杯子放进盒子”。",
    ),
    "too_long": (
        "The instruction has {length} characters: shorten it to {limit} or fewer.",
        "指令有{length}个字符：请缩短到{limit}个以内。",
    ),
    "unknown_words": (
        'I do not understand "{words}": ask me to pick something up, or to put it in, on or next '
        "to something else.",
        "我不明白“{words}”：我会拿起物体，或把它放到另一个物体的里面、上面或旁边。",
    ),
    "no_reading": (
        'I cannot tell what to do: say something like "put the red mug in the box" or '
        '"pick up the can next to the bowl".',
        "我不清楚要做什么：请说例如“把红色的杯子放进盒子”或“拿起碗旁边的易拉罐”。",
    ),
    "two_readings": (
        'That could mean "{first}" or "{second}": say it again with colours or fewer places.',
        "这句话可以是“{first}”，也可以是“{second}”：请用颜色来说，或少说一个位置。",
    ),
    "not_found": (
        "{what}: not found in the current scene. I see {seen}.",
        "当前场景未找到目标物体：{what}。我看到：{seen}。",
    ),
    "no_referent": (
        'I do not know what "it" is: name the object.',
        "我不知道“它”指什么：请说出物体。",
    ),
    "waiting": ("Not ready: waiting for {what}.", "尚未就绪：正在等待 {what}。"),
    "busy": (
        'Task {task} is still running: wait for it, or say "stop".',
        "任务{task}仍在执行：请等待，或说“停”。",
    ),
    "stopped": (
        "The arm is stopped ({reason}): call /graphcot/resume first.",
        "机械臂已停止（{reason}）：请先调用 /graphcot/resume。",
    ),
    "impossible": ("I cannot do that: {reason}.", "无法执行：{reason}。"),
    "empty_handed": ('I am holding nothing: name what "it" is.', "我没有拿着东西：请说出物体。"),
    "never_mind": ("All right, I will not move.", "好的，我不动。"),
    "forbidden": ("I was taught never to touch {node}.", "我被告知绝不能碰{node}。"),
    # Questions and results
    "ask": ("look at {node}", "查看{node}"),
    "holds": ("In {node}: {things}.", "{node}里有{things}。"),
    "looks": (
        'For {node}, "{value}" fits best (confidence {confidence:.2f}).',
        "{node}看起来是“{value}”的（置信度{confidence:.2f}）。",
    ),
    "cannot_tell": ("I cannot tell from what I see of {node}.", "从看到的{node}无法判断。"),
    "not_so": ("No, it does not look so.", "不，看起来不是。"),
    "yes": ("Yes. ", "是的。"),
    "no": ("No. ", "不是。"),
    "which": ("Which one do you mean: {options}?", "你指的是哪一个：{options}？"),
    "confirm": ("I am not sure. Do you mean {options}?", "我不太确定，你指的是{options}吗？"),
    "will": ("I will {plan}.", "好的，我来{plan}。"),
    "halting": ("Stopping.", "已停下。"),
    "done": ("Done.", "已完成。"),
    "failed": ("I could not finish: {reason}.", "未能完成：{reason}。"),
    "cancelled": ("The task was cancelled.", "任务已取消。"),
    "retry": ("{reason}; planning again from the newest graph", "{reason}；根据最新场景图重新规划"),
    # Reasons
    "hands_full": (
        'I am holding {node}, so say "put it down" first',
        "我正拿着{node}，请先说“放下”",
    ),
    "too_wide": ("no part of {node} fits the gripper", "{node}没有夹爪能夹住的部位"),
    "loaded": ("{other} has to come off {node} first", "需要先把{other}从{node}拿开"),
    "no_grasp": ("the gripper has no clear way to {node} within reach", "夹爪无法安全地够到{node}"),
    "no_such_grasp": (
        "{node} was taught a {kind} grasp, and none is clear and within reach",
        "{node}须用 {kind} 方式抓取，但目前无法做到",
    ),
    "not_open": ("{node} is not an open container", "{node}不是敞口容器"),
    "not_flat": (
        "{node} is open at the top, so things go in it",
        "{node}是敞口的，东西只能放进里面",
    ),
    "no_room": (
        "there is no room for {node} {place} within reach",
        "{place}没有能够到的空位放{node}",
    ),
    "gone": ("object #{id} is no longer in the scene", "物体#{id}已不在场景中"),
    "changed": ("object #{id} no longer looks like {node}", "物体#{id}看起来不再是{node}"),
    "moved": ("{node} has moved", "{node}移动了"),
    "missed": (
        "the gripper closed to {width} mm, not on {node}",
        "夹爪合到{width}毫米，没有夹住{node}",
    ),
    "dropped": ("{node} slipped from the gripper", "{node}从夹爪滑落了"),
    "misplaced": ("{node} did not end up {place}", "{node}没有落在{place}"),
    "no_way": (
        'the arm has no path for the step "{skill}"',
        "机械臂没有可行的路径完成步骤“{skill}”",
    ),
    "timeout": ('the step "{skill}" took more than {seconds} s', "步骤“{skill}”超过了{seconds}秒"),
    "interrupted": ("the arm was stopped ({reason})", "机械臂被停止（{reason}）"),
    "lost": ("I lost {what}", "失去了 {what}"),
    # Links of the chain
    "found": ("{what}: {nodes}", "{what}：{nodes}"),
    "edge": (
        "{source} is {place} (confidence {confidence:.2f})",
        "{source}在{place}（置信度{confidence:.2f}）",
    ),
    "grasp_choice": (
        "{kind} grasp on {node}, {width} mm wide",
        "抓取{node}（{kind}，宽{width}毫米）",
    ),
    "gripping": ("the gripper holds something {width} mm wide", "夹爪夹住了宽{width}毫米的物体"),
    "pick": ("pick up {node}", "拿起{node}"),
    "place": ("put {node} {place}", "把{node}放到{place}"),
    "home": ("go back to the home pose", "回到初始位置"),
    "approach": ("move above {node}", "移到{node}上方"),
    "reach": ("lower the gripper around {node}", "下降到{node}"),
    "grasp": ("close the gripper on {node}", "夹住{node}"),
    "lift": ("lift {node}", "提起{node}"),
    "carry": ("carry {node} over", "搬运{node}"),
    "lower": ("lower {node}", "放低{node}"),
    "release": ("let go of {node}", "松开{node}"),
    "retreat": ("move straight up", "竖直抬起夹爪"),
    # Parts of sentences
    "inside": ("in {node}", "{node}里"),
    "on": ("on {node}", "{node}上"),
    "under": ("under {node}", "{node}下面"),
    "next_to": ("next to {node}", "{node}旁边"),
    "touching": ("touching {node}", "挨着{node}"),
    "left_of": ("left of {node}", "{node}左边"),
    "right_of": ("right of {node}", "{node}右边"),
    "in_front_of": ("in front of {node}", "{node}前面"),
    "behind": ("behind {node}", "{node}后面"),
    "left": ("{node} on the left", "左边的{node}"),
    "right": ("{node} on the right", "右边的{node}"),
    "middle": ("{node} in the middle", "中间的{node}"),
    "related": ("{node} {place}", "{place}的{node}"),
    "colored": ("{color} {noun}", "{color}的{noun}"),
    "the": ("the {thing}", "{thing}"),
    "object": ("object", "物体"),
    "table": ("the table", "桌子"),
    "it": ("it", "它"),
    "nothing": ("nothing", "无"),
    "and": (", ", "、"),
    "or": (", or ", "，还是"),
}


class Voice:
    def __init__(self, language: str) -> None:
        self.language = language

    def __call__(self, phrase: str, /, **parts: object) -> str:
        """A part that is a Node is spoken by its name."""
        parts = {key: self.name(it) if isinstance(it, Node) else it for key, it in parts.items()}
        return _PHRASES[phrase][LANGUAGES.index(self.language)].format(**parts)

    def thing(self, color: str, noun: str) -> str:
        noun = noun or self("object")
        color = load_vocabulary().color(color, self.language)
        return self("colored", color=color, noun=noun) if color not in ("", noun) else noun

    def name(self, node: Node) -> str:
        if node.lesson:
            return f'"{node.lesson.name}"'
        noun = (
            "" if node.label == UNKNOWN_LABEL else load_vocabulary().noun(node.label, self.language)
        )
        return self("the", thing=self.thing(node.color, noun))

    def tagged(self, node: Node) -> str:
        """For the chain, where a reader must be able to find the node."""
        return f"{self.name(node)} #{node.id}"

    def place(self, relation: str, destination: Node | None) -> str:
        return self(relation, node=destination or self("table"))

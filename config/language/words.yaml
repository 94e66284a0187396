# The words that the built-in interpreter knows, other than nouns and colours.
# kind: meaning: its words, with commas between. A word may stand under several kinds; its
# neighbours then decide. Chinese is listed simplified. "_" stands for no further meaning.

verb:
  pick: hoist, elevate, pluck, nab, clutch, clasp, heave, dig out, dig, collect for me, 掏, 拈, 捧, 捧起, 提溜, 揪, 抽, pick, pick up, pickup, pick out, picking up, picked up, grab, grabbing, grasp, grip, take, taking, lift, lift up,
    lifting, raise, hold, hold up, choose, select, snag, snatch, seize, scoop up, reach for, go for, get, getting, remove, take out,
    retrieve, extract, fish, fish out, pull out, 拿, 拿起, 拿着, 拿住, 拿上, 拿下, 拿掉, 拿出, 拿走, 拿开, 抓, 抓起, 抓住, 抓取, 捡, 捡起, 拾起, 提起, 提, 举, 举起, 取,
    取出, 取下, 夹, 夹起, 夹住, 端, 端起, 握住, 拎, 拎起, 抱, 抱起, 捞, 捞出, 掏出, 抬起, 抬, 挑, 选, 选择, 抽出, 攞
  put: park, stand, bung, plonk, plunk, tuck, stash, nestle, perch, insert, lower, haul, scoot, shunt, sling, end up, ends up, be dropped,
    be transferred, gets put, gets moved, gets placed, moved, 撂, 插, 安置, 投, put, putting, place, placing, be placed, be put, be moved, move, moving, set, lay, pop, stick, shove, transfer, carry, deposit, relocate, shift,
    position, rest, load, chuck, dump, slip, slide, plop, add, goes, go, belongs, belong, send, 放, 摆, 移, 挪, 搬, 搁, 放置, 摆放, 移动, 转移, 塞, 装, 送, 弄
  throw: throw, toss, throw away, throw out, discard, get rid of, dispose of, 扔, 丢, 扔掉, 丢掉
  stack: be stacked, gets stacked, balance, stack, stacking, pile, 叠, 堆, 摞, 叠放, 垒, 搭, 压
  drop: drop, put down, set down, lay down, 放下, 放下来, 放下去, 搁下
  return: return, put back, 放回, 放回去, 放回原处, 放回原位, 还回去, 归位
  give: be passed, be handed, be brought, be given, be fetched, trouble you for, hook me up with, supply, 整过来, 弄过来, 捎, 畀, 拿过, give, giving, gimme, hand, handing, hand over, pass, passing, bring, bringing, fetch, deliver, serve, offer, lend,
    递, 交, 传, 拿来, 取来, 端来, 带来, 送来, 带, 来, 借, 给, 俾
  want: am after, do with, let me try, let me see, let me use, let me borrow, hoping for, asking for, wish for, require, 要看, 想看, want, wanted, wanna, need, needed, would like, would love, could use, could do with, can i have, could i have, may i have,
    can i get, could i get, can i borrow, could i borrow, let me have, i will have, i will take, feel like, fancy, craving, prefer, i have to, i have got to, have to, gotta, am going to, am about to, 要, 想要, 想, 需要, 得, 急需, 只要, 就要, 要用, 想用
  pour: splash, drizzle, 倒上, pour, pouring, pour out, tip, empty, decant, 倒, 倒出, 倾倒, 斟
  fill: 满上, 续上, 添, fill, fill up, refill, top up, 接, 倒满, 装满, 加满, 盛, 灌, 加
  tidy: round up, box up, bag up, tidy away, put in order, 归拢, 收一收, 拾掇, tidy, tidy up, tidying, tidying up, clear, clear up, clear off, clear away, clean up, cleanup, cleaning up, clean off, pack, pack up, pack away, put away,
    stow, store, organize, organise, declutter, straighten up, collect, gather, gather up, clean the table, clean the desk,
    收拾, 整理, 收, 收起, 收好, 收纳, 清理, 清空, 收走, 归置
  follow: follow, following, track, keep following, hover over, shadow, keep an eye on, 跟着, 跟随, 跟踪, 追踪, 跟上, 跟住, 跟好
  present: present, hold out, 展示
  turn: turn, rotate, face, facing, point, pointing, orient, 转, 转向, 对准, 朝, 朝向, 朝着, 对着, 冲着
  release: let go, let go of, let it go, release, open the gripper, open your gripper, open your hand, 松手, 松开, 放手, 放开, 撒手, 张开夹爪, 打开夹爪
  home: go home, home, go back home, return home, go back to home, return to home, home position, home pose, reset, retract, back off,
    starting position, start position, rest position, initial position,
    回家, 初始位置, 回原位, 回到原位, 复位, 回去, 原点, 回位, 初始姿态, 起始位置
  touch: touch, touches, touching, be touched, disturb, bump, knock over, go near, mess with, use, 碰, 动, 摸, 触碰, 碰到, 乱动, 乱碰, 管, 碰倒, 接触
  leave: 远点, 远一点, 远些, stays put, stay put, stay where, remain, remains, let be, leave be, lay off, 碰不得, 动不得, 拿不得, 少碰, 少动, 待着, 放着别管, 咪郁, leave, leaving, no touching, no moving, without touching, without moving, keep, avoid, skip, ignore, stay away from, keep away from, keep off, keep your hands off, hands off, steer clear of, off limits,
    stays, stay, 留着, 留下, 保留, 避开, 远离, 留在, 留
  look: take a look at, have a look at, take a look, look for, look at, looking at, looking for, look, looking, find, locate, search for, spot, notice, show, point to, point at, point out, focus on,
    narrow search to, counting, identify, 找, 找到, 找找, 寻找, 找出, 看看, 看一下, 指出, 指一下
  forget: forget, forget about, 忘掉, 忘记, 忘了
  unsupported: half the, half an, 倒扣, 倒过来, 扣, 充上电, melt, freeze dry, grate, mash, blend, whisk, knead, toast, grill, roast, steam, chill, cool down, defrost, season, taste, smell, lick,
    polish, scrub, dust, sanitize, disinfect, soak, dye, decorate, label, engrave, drill, saw, sand, weld, solder, sew, stitch, mend, knit, bend, snap, crack,
    shatter, destroy, squash, flatten, shred, crumple, inflate, pop open, uncap, unwrap, untie, dismantle, stab, poke, punch, slap, tickle, fling, hurl, topple, tilt,
    invert, print, copy, photograph, mail, sell, 缝, 补, 磨, 刷, 染, 蒸, 炸, 煎, 冰, 捣, 掰, 拧, 扭, 踩, 戳, 吹, 打印, 复印, 卖, 消毒, 推倒, 弄倒, 弄坏, 弄碎, fold, unfold, open, close, shut, wash, rinse, clean, dry, peel, cook, heat, warm, boil, microwave, bake, fry, squeeze, crush, smash,
    break, tear, rip, shake, flip, spin, twist, unscrew, push, pull, press, roll, swap, switch, exchange, sort, arrange, paint, plug,
    unplug, turn on, turn off, switch on, switch off, water, sharpen, fix, repair, make, brew, kick, hit, juggle, dance, sing, wave, weigh, iron,
    wrap, tie, burn, light, mix, spread, sweep, mop, scan, take a picture, take a photo, take apart, assemble, hide, feed, order, buy, type, bounce, knock,
    折, 折叠, 叠好, 叠起, 叠整齐, 打开, 开, 关, 关上, 关掉, 合上, 盖上, 洗, 洗干净, 清洗, 削, 剥, 煮, 加热, 热一下, 烧, 烤, 炒, 榨, 挤, 捏, 压扁, 砸, 摔, 打碎, 敲碎, 撕, 摇, 翻, 翻开,
    推, 拉, 按, 交换, 调换, 互换, 对调, 排序, 浇, 修, 修理, 做, 泡, 冲, 踢, 跳舞, 唱, 唱歌, 称, 熨, 包装, 拆, 拍, 拍照, 扫, 拔, 涂, 点燃, 拧开, 买, 藏, 倒掉

# With "I" or "something" it names a need. As an order, it is something that the arm cannot do.
use:
  drink: drink, sip, drinkable, 喝, 解渴
  eat: 尝, 尝尝, eat, snack on, munch on, nibble, nibble on, bite, edible, 吃, 充饥, 垫肚子, 垫垫肚子, 填肚子
  write: write, writing, write down, jot down, jot, sign, take notes, take a note, note down, 写, 写字, 签字, 签名, 签, 记笔记, 做笔记, 记
  draw: draw, sketch, doodle, coloring, colouring, 画, 画画, 涂色
  cut: cut, cutting, snip, trim, cut open, 剪, 裁, 剪开, 剪断
  slice: slice, chop, dice, carve, 切, 切开
  wipe: wipe, wipe up, mop up, soak up, dry my hands, 擦, 擦手, 擦嘴, 擦干
  sneeze: blow my nose, sneeze, 擤鼻涕
  read: read, reading, 看书, 读, 读书, 阅读
  call: call, make a call, make a phone call, phone, ring, text, 打电话, 打个电话, 发消息, 发短信, 回个电话
  time: check the time, know the time, 看时间
  measure: measure, 量, 测量
  erase: erase, rub out, 擦掉
  stick: glue, seal, tape, 粘, 黏, 贴
  staple: staple, 订, 装订
  screw: tighten a screw, tighten this screw, tighten some screws, tighten the screw, drive a screw, screw in, loosen a screw, 拧螺丝, 拧个螺丝, 锁螺丝, 上螺丝
  bolt: tighten a bolt, tighten this bolt, tighten a nut, loosen a bolt, 拧螺母
  nail: hammer, pound, drive a nail, drive in a nail, 钉钉子, 敲钉子, 钉, 敲
  stir: stir, 搅, 搅拌
  unlock: unlock, lock, open the door, 开门, 开锁, 锁门
  pay: pay, 付钱, 付款
  listen: listen, listen to music, 听歌, 听音乐
  charge: charge, 充电, 充个电
  watch: watch tv, change the channel, change the tv channel, change channels, turn on the tv, 看电视, 换台
  calculate: calculate, 算账, 计算
  play: play, play with, 玩
need:
  drink: 嗓子冒烟, 冒烟, thirsty, parched, dehydrated, thirst, throat is dry, mouth is dry, 渴, 口渴, 口干, 口干舌燥, 嗓子干, 喉咙干
  eat: hungry, starving, famished, peckish, starved, hunger, growling, rumbling, 饿, 肚子饿, 嘴馋, 咕咕叫, 肚饿
  wipe: wet, soaked, dripping, sticky, 湿, spilled, spilt, spill, hands are wet, hands are sticky, hands are dirty, 洒, 打翻, 手湿, 手脏
  sneeze: runny nose, nose is running, 流鼻涕
  light: dark in here, is dark, too dark, so dark, power is out, 太暗, 好暗, 太黑, 好黑, 停电
  see: can not see, blurry, 看不清
  charge: battery is low, battery is dead, battery is dying, 没电

stop:
  _: stop, halt, freeze, abort, emergency, estop, stahp, stpo, sotp, stopp, 停, 急停, 住手
pause:  # halts a running task; the rest of the sentence is still read
  _: wait, hold on, hang on, hold it, hold still, stay still, pause, 等等, 等一下, 等下, 慢着, 且慢
"yes":
  _: yes, yeah, yep, yup, sure, correct, exactly, go ahead, do it, that is right, right, ok, okay, affirmative, please do,
    是, 是的, 对, 对的, 没错, 好, 好的, 可以, 行, 嗯, 确定, 确认
"no":
  _: or rather, 不不, 不不不, 而是, 不如, 打错, no, nope, nah, wrong, my bad, i mean, i meant, i said, make that, make it, on second thought, on second thoughts,
    changed my mind, correction, 不, 不是, 不对, 错, 拿错, 搞错, 说错, 弄错, 我是说, 我说的是, 我要的是, 我的意思是, 应该是, 换, 换成, 改成, 改, 还是
instead:  # as "no", but it takes nothing back when nothing follows it
  _: instead, actually, oops, sorry, rather
cancel:
  _: ignore that, disregard that, i was joking, only joking, 逗你的, 撤回, 取消掉, 不必了, cancel, cancel that, never mind, nevermind, forget it, forget that, scratch that, neither, neither of them, none, just kidding, kidding, no need, no thanks,
    算了, 取消, 不用了, 不要了, 都不是, 都不要, 开玩笑, 当我没说
taken:
  _: got it, i have got it, i have it, i got it, 拿到了, 拿好了, 接住了, 拿稳了
thanks:
  _: thanks, thank you, thx, ty, tks, cheers, thanks a lot, thanks so much, thank you so much, thank you very much, many thanks, much appreciated, 谢谢, 谢谢你, 多谢, 谢, 感谢, 辛苦, 唔该
not:
  _: instead of, rather than, 与其, i forbid you to, you are forbidden to, you are forbidden from, nobody, no one, 不想让你, 不希望你, 不让你, refrain from, hold off on, hold off, avoid, quit, do not you dare, 用不着, 唔使, 唔, 不必, 没必要, 犯不着, not, never, non, no, neither, no need to, no need for, do not bother, no longer, under no circumstances, without, nor, 不, 不要, 别, 没, 没有, 勿, 请勿, 切勿, 莫, 甭, 非, 不是, 不许, 不准, 不能, 不可以, 不得, 不用, 无需, 禁止, 严禁, 避免, 唔好
except:
  _: bar, barring, with the exception of, leaving out, 不包括, 除开, except, except for, but, but not, besides, apart from, other than, aside from, excluding, save for, minus, 除了, 除, 除去, 而不是
excepted:
  _: 以外, 之外, 除外, 外
allow:
  _: allowed to, you may, you can, you can now, okay to, ok to, fine to, feel free to, 可以, 允许
condition:
  _: after i, as soon as, the moment, repeat after me, 等我, 等到, if, unless, when, whenever, once, until, in case, suppose, imagine, pretend, hypothetically, 如果, 要是, 假如, 假设, 万一, 除非, 的时候
later:
  _: next week, week, month, o clock, noon, this afternoon, this evening, after lunch, after dinner, after breakfast, 下周, 下午, 晚上, 饭后, 吃完饭, later, tomorrow, tonight, someday, eventually, might, minutes, minute, hour, hours, yet, not now, 等会, 等会儿, 待会, 待会儿, 明天, 一会儿, 稍后, 晚点, 分钟, 回头
wary:  # a thing named after it is not asked for
  _: careful, be careful, watch out, look out, caution, 小心, 注意, 当心
report:  # speaks of an action without asking for it
  _: i was hungry, i was thirsty, 你想要, 你要不要, 是不是把, 你拿了, 你放了, do you want, do you need, do you like, do you think you can, should the, should it, should we, would it, will it, would the, will the, can you reach,
    could you reach, 了吗, 过吗, 了没, 了没有, 你在, 本来, 原本, 只有我, 得进, 得下, 得动, 得起, 没说要, 没说过要, 我说了, 我说过, was it you, who, did not say, did not ask, never said, never asked, careful around, be careful around, 没说, 没让, 没叫, 谁让, 谁叫, 是你, he, she, careful with, be careful with, watch out for, mind the, i have, i have got, did you, have you, why, how do, how to, how would, should i, shall i, do i, already, yesterday, earlier, myself, said, told, was going to, i will, i can, let me,
    为什么, 怎么, 如何, 已经, 昨天, 刚才, 刚刚, 我自己, 我来, 要不要
then:
  _: finish with, then, and then, after that, afterwards, afterward, next, finally, lastly, first, first of all, when you are done, once you are done, when done,
    once that is done, so, because, since, 然后, 再, 接着, 之后, 以后, 最后, 随后, 并, 并且, 顺便, 完了, 接下来, 所以, 因为, 完
before:
  _: before, but first, but before that, 之前, 以前
after:
  _: after, once you have, after you have
and:
  _: and, plus, as well as, along with, but, 和, 跟, 与, 及, 以及, 还有, 同, 连同, 但, 但是, 不过, 而且
or:
  _: or, 或, 或者, 还是
too:
  _: same again with, same again for, same again, same thing with, same thing for, likewise, too, also, as well, again, same, same with, same for, do the same with, do the same for, what about, how about, 也, 又, 同样, 一样, 也是
stop_mark:
  _: ". , ! , ; , 。"
comma:
  _: "， , ： , — , ( , ) , 、"

is:
  _: is, are, am, was, be, seems, looks, happens to be, does, has, 是, 就是
there_is:
  _: there is, there are, there will be, you will see, you see, i see, you have, we have, 有, 放着, 摆着
which:
  _: that is, that are, which is, which are, that, which, who is
ask:
  what: which is, which are, 些什么, 些啥, what, which, list, describe, 什么, 啥, 哪, 哪些, 哪一, 列出, 说说
  where: 边度, 哪儿去, 哪去, where, whereabouts, location of, position of, 哪里, 哪儿, 在哪, 在哪里, 在哪儿, 哪边, 什么地方, 什么位置, 位置
  count: how many, count, number of, how much, 几, 多少, 数数, 数一数, 数一下
  color: what color, what colour, which color, which colour, color of, colour of, 什么颜色, 啥颜色, 什么色, 颜色是什么
  size: how big, how tall, how large, how wide, how long, what size, 多大, 多高, 多长
  pattern: what pattern, 什么图案, 什么花纹
  exists: is there, are there, any chance there is, do you see, can you see, do we have, do you have, do i have, have we got, have you seen, seen, got, got any, see any, 有没有, 有无, 看到, 看见, 看得到, 看得见
  whether: whether, 是不是, 是否, 在不在
  holding: are you holding, you holding, in your hand, in your gripper, 你手里, 你手上, 你拿着什么, 你拿的是什么
  abilities: what can you do, help, what are you able to do, who are you, 你会什么, 你能做什么, 你会做什么, 你能干什么, 帮助
query_mark:
  _: "? , 吗, 么"

article:
  the: the, her, his, its, only, lone, single, singular, sole, 唯一, 该
  this: 𠮶, 呢个, this, that, 这, 那
  any: a, an, any, some, either, whichever, any of, one of, either of, any one of, whichever you like, does not matter which, does not matter, do not care, you choose, you pick, up to you, 无所谓, 你决定, 哪个都行, 哪个都可以, 随便哪个, 都行, 都可以, 哪支都行, 哪块都行, 不挑, 任选, 随便, 任意, 任何, 某, 点, 一点, 些, 一些, 其中一
  all: 凡是, 一个不落, 一支不落, 一个不剩, every single, the lot, all, both, every, each, all of, both of, each of, these, those, 所有, 全部, 都, 全, 全都, 每, 这些, 那些, 统统, 通通, 一起, 们
  other: other, different, 另, 另外, 另一, 另外一, 别的
  another: another, one more
  rest: remaining, rest of, leftover, 剩下, 剩余, 其余, 其他, 其它, 余下, 剩
number:
  "1": one, 一
  "2": two, couple of, pair of, 两, 二, 俩
  "3": three, 三
  "4": four, 四
  "5": five, 五
  "6": six, 六
  "7": seven, 七
  "8": eight, 八
  "9": nine, 九
  "10": ten, 十
ordinal:
  "1": number 1, number one, first, 1st, former, 第一, 第1, 头一, 前者
  "2": number 2, number two, second, 2nd, 第二, 第2
  "3": number 3, number three, third, 3rd, 第三, 第3
  "4": fourth, 4th, 第四, 第4
  "5": fifth, 5th, 第五, 第5
  "6": sixth, 6th, 第六, 第6
  "7": seventh, 7th, 第七, 第7
  "-1": last, latter, final, 最后一, 倒数第一, 后者
  "-2": second to last, second last, next to last, 倒数第二
measure:
  _: 坨, 个, 只, 本, 根, 块, 支, 枝, 张, 件, 把, 条, 颗, 枚, 台, 部, 盏, 副, 双, 片, 卷, 串, 辆, 粒, 样, 种, 包
thing:
  one: one, guy
  ones: ones
  whatever: whatever, what
  thing: thing, object, item, 东西, 物体, 物品, 物件, 玩意, 玩意儿, 家伙
  things: things, objects, items, stuff, everything, mess, clutter, contents, 杂物
  something: something, anything, 点什么, 点儿什么
  rest: the rest, the others, everything else, others
group:
  _: group, grouping, cluster, pile, stack, row, line, bunch, set, string, tower, trio, pair, clump, column, arrangement, formation, triangle, 堆, 摞, 排, 叠, 组
groups:  # as the two ends of "between"
  _: groups, groupings, clusters, piles, stacks, rows, lines, bunches, sets, clumps, columns
  "2": pairs, couples
pronoun:
  it: it, itself, 它, 他, 她, 佢
  them: them, they, 它们, 他们
  there: there, the same place, the same spot, 那里, 那儿, 那边
usual:
  _: usual, favorite, favourite, regular, own, preferred, always use, usually use, normally use, 常用, 平时用, 平常用, 经常用, 最喜欢, 最爱, 惯用, 专用, 平时常用, 最常用, 喜欢
mine:
  _: mine, belongs to me
handle:
  _: handle, handle first, 把手, 杯柄, 手柄, 柄, 杯把, 把儿, 握把
size:
  big: big, bigger, biggest, large, larger, largest, huge, giant, 大, 大号, 大型
  small: small, smaller, smallest, little, littlest, tiny, tiniest, mini, 小, 小号, 迷你
  tall: tall, taller, tallest, 高
  short: short, shorter, shortest, flat, flattest, 矮, 低, 扁
  long: long, longer, longest, 长
  stubby: 短
  wide: wide, wider, widest, 宽, 粗
  narrow: narrow, narrower, narrowest, slim, 窄, 细
  thick: thick, thicker, thickest, 厚
  thin: thin, thinner, thinnest, 薄
  medium: medium, medium sized, middle sized, mid sized, 中等, 中号, 中等大小, 不大不小
than:
  _: than, 比

direction:
  left: left, lefthand, west, western, 左, 左边, 左侧, 左面, 左手边, 左方, 左手, 左起
  right: right, righthand, east, eastern, 右, 右边, 右侧, 右面, 右手边, 右方, 右手, 右起
  front: front, ahead, 前, 前面, 前边, 前方, 面前, 跟前, 眼前, 前排, 前头
  back: back, rear, other side, opposite side, 后, 后面, 后边, 后方, 后排, 背后, 后头, 对面
  middle: middle, center, centre, central, dead center, dead centre, centered, centred, 中间, 当中, 中央, 正中, 中心
  top: 之上, top, upper, higher, north, northern, 上, 上面, 上边, 上方, 上头, 顶上, 顶部, 上层, 顶层, 顶
  bottom: 之下, bottom, lower, south, southern, 下, 下面, 下边, 下方, 底下, 底部, 底层, 下层, 下头
  outside: 外面, 外边, 外头
  inside: 里, 里面, 里边, 里头, 中, 内, 之中, 内部
  beside: 边儿上, 旁边, 旁, 边上, 身边, 隔壁, 边, 一旁, 这边, 手边
  around: 附近, 周围
  between: 之间, 中间位置
utmost:  # a direction and "most" in one word
  left: leftmost
  right: rightmost
  front: frontmost, foremost
  back: backmost, rearmost
  top: northernmost, topmost, uppermost, highest
  bottom: bottommost, lowest, lowermost
most:
  _: most, very, extreme, utmost, all the way, way, outermost, 最, 最靠
reach:
  near: close, near, nearby, 近, 靠近, 接近, 靠
  nearest: closer, nearer, closest, nearest, closet, 最靠近
  far: far, farther, further, 远
  farthest: farthest, furthest, furthermost, farthermost, furtherest, most distant
viewer:
  user: him, to her, 老子, 咱, me, i, us, we, 我, 我们, 俺
  robot: 侬, you, yourself, the robot, the arm, your base, the robot base, 你, 您, 妳, 机器人, 机械臂
owner:
  user: my, our
  robot: your, their, the robot 's, robot 's
viewpoint:
  user: from where i am standing, from where i sit, 按我的方向, 我的视角, from my perspective, from my point of view, from my view, from my side, from where i stand, from where i am, as i see it, as seen from me,
    从我这边看, 从我的角度看, 从我的角度, 在我看来, 从我这看, 从我这里看, 以我为准
  robot: from where you are, from where you stand, 按你的方向, 你的视角, from your perspective, from your point of view, from your view, from your side, from your viewpoint, from your position, from your vantage point,
    as you see it, as seen from you, 从你那边看, 从你的角度看, 从你的角度, 从你那看, 从你那里看, 以你为准
table:
  _: table, desk, tabletop, counter, workbench, bench, workspace, surface, scene, 桌, 桌子, 桌面, 台面, 台子, 工作台, 书桌, 餐桌, 办公桌
link:
  "on": on, upon, atop, on top of, on the top of, ontop of, ontop
  onto: onto, on to, onto the top of
  in: in, inside, inside of, within
  into: into, in to, 进, 入, 进去, 进来
  at: at, 在, 于, 喺
  to: to, toward, towards, over to, 到, 至, 往, 向
  from: from, out of, off, off of, starting from, counting from, counted from, start counting from, if you count from, when counting from, going from, coming from, looking from, as you look from, 从
  of: of
  among: among, amongst, 其中
  with: with, using, 用
  for: for
  away: 离, 距离, 距
possessive:
  _: "'s, 的, 之, 嘅"
object_mark:
  _: 把, 将
relation:
  next_to: next to, followed by, together with, to the side of, beside, besides, by, adjacent to, adjacent, alongside, neighboring, neighbouring, bordering, 挨着, 紧挨着, 紧挨, 相邻, 靠着, 紧靠, 紧邻, 临近, 挨
  touching: touching, touches, touched by, being touched by, against, in contact with, 贴着, 碰着, 紧贴
  under: 被, under, underneath, beneath
  below: below
  above: above, over
  in_front_of: before
  behind: behind, beyond, past, after
  between: between, centered between, centred between, in between, inbetween, sandwiched between, flanked by, 夹在
  surrounded: surrounded by, surrounded on all sides by, surrounded on all four sides by, encircled by, ringed by, amid, amidst
  outside: outside, outside of
  holding: holding up, 驮着, 顶着, 撑着, holding, holds, containing, contains, that has, which has, that have, which have, and has, filled with, full of, supporting, 装着, 装有, 装了, 盛着, 放有, 放了, 托着
  same_color: same color as, same colour as, matching, matches, 同色, 同颜色, 颜色一样, 颜色相同, 一样颜色, 相同颜色
flanking:  # "with a cup on either side"
  _: on either side, on both sides, on each side, on either side of it, on both sides of it, on each side of it, on its left and right, on their left and right,
    surrounding it, all around it
directly:
  _: directly, immediately, immediate, just, right, straight, exactly, 正, 紧
alone:
  _: alone, by itself, off by itself, away from the others, away from the rest, all by itself, on its own, isolated, separate, separated, solitary, apart, 单独, 孤零零, 落单
here:
  _: 过嚟, here, over here, 过来, 这里, 这儿, 手上, 手里
particle:
  up: up, 起来, 起
  down: down, 下来, 下去
  out: out, 出来, 出去, 出
  away: away, aside, out of the way, 开, 走, 一边
  back: back, 回, 回来

# Politeness, padding and other words that leave the request as it is.
filler:
  _: >-
    you can see, that you can see, you like, nothing but, would not mind, you would not mind, was left, been left, start by, begin by, wondering, only wondering,
    no rush, no hurry, ugh, phew, wow, honestly, love, sweetie, mister, exactly, precisely, got to be, wants, did, 压着, 压住, 落在, 垫在, 嘛, 噻, 喇, 伐, 嘿嘿, 哈哈, 啵, 撒, 嘞, 咧,
    劳您驾, 就成, 就得, 成吗, 问问, 问一下, 想问, 算, 那啥, 不着急, 不急, 一块儿, 第一件事, 头一件事, 第二件事, 你怎么还不, 跑, i would, anyway, always, usually, normally, will do, is fine, is okay, with your hand, with your right hand, with your left hand, with your right arm,
    with your left arm, with your gripper, on all sides, on all four sides, 能用的, help, please, pls, plz, kindly, pretty please, can you, could you, would you, will you, can u, could u, would you mind, do you mind, mind, would you be so kind as to,
    would you be able to, are you able to, be so kind as to, be a dear and, do me a favor, do me a favour, if you can, if you could, if you would, if you please,
    if possible, if you do not mind, if it is not too much trouble, when you can, when you get a chance, when you have a moment, when you get a sec, when you have a second,
    whenever you are ready, i want you to, i need you to, i would like you to, i would love you to, i would like for you to, you should, you need to, you must, you will, you are to, you have to,
    i was wondering if you could, i wonder if you could, do you think you could, any chance you could, i would appreciate it if you could, it would be great if you could,
    i would ask them to, i would tell the robot to, i would tell them to, why do not you, why not, do not forget to, make sure to, make sure you, make sure, be sure to, remember to, remember, remember that,
    go ahead and, go and, go on and, come on, try to, try and, let us, help me, tell me, let me know, do you know, i wonder, can you tell me, check, note, note that, fyi, btw, by the way,
    excuse me, pardon me, sorry to bother you, hey, hi, hello, yo, hiya, good morning, morning, good evening, robot, buddy, mate, pal, dude, dear, friend, hey there, hi there, um, umm, uh, uhh, er, erm, hmm, hm, oh, ah, well,
    alright, all right, great, good, nice, perfect, cool, fine, lol, like, kinda, kind of, sort of, now, right now, right away, for now, today, currently, quick, quickly, real quick, asap, slowly, gently, carefully,
    nicely, simply, just, really, actually, basically, literally, quite, pretty, a bit, a little bit, bit, slightly, somewhat, almost, about, roughly, still, ever, at all, under any circumstances, either, anymore, whatever you do, no matter what,
    for me, for us, for her, for him, for a sec, for a second, for a moment, for a minute, do, should, must, would, could, will, can, shall, needs to, need to be, needs to be, has to, ought to, supposed to, gonna, going to, 'll,
    located, positioned, placed, situated, sitting, sits, standing, stands, lying, lies, laying, lays, resting, rests, stacked, found, stuck, tucked, parked, kept, stored,
    side, hand side, end, edge, corner, part, portion, area, half, section, colored, coloured, color, colour, in color, shaped, sized, size, in size, piece of, slice of, total, in total, altogether,
    together, clustered, grouped, bunched, close together, closely, tight, tightly, close to each other, next to each other, near each other, touching each other, close to one another, next to one another,
    in close proximity, in close proximity to each other, side by side, in a line, in a row, lined up, stacked up, exact, wedged, sandwiched, nestled, go straight, specific, particular, falls, one by one, one at a time, reach out, reach over, reach across, reach, get up, stand up, lean over,
    where it is, where they are, as it is, in place, somewhere, anywhere, wooden, plastic, ceramic, light, dark, bright, pale, visible, possible, possibly, maybe you could, as, else,
    请, 请你, 请您, 请问, 帮我, 帮忙, 帮, 帮帮我, 帮个忙, 替我, 为我, 麻烦, 麻烦你, 麻烦您, 劳驾, 劳烦, 拜托, 拜托你, 能不能, 可不可以, 能否, 可否, 能, 你能, 好吗, 好不好, 行吗, 行不行, 可以吗, 方便, 方便的话, 如果方便的话, 如果可以的话,
    不好意思, 抱歉, 对不起, 打扰一下, 你好, 您好, 嗨, 嘿, 喂, 哈喽, 早, 早上好, 那个啥, 小助手, 嗯, 呃, 额, 哦, 噢, 喔, 啊, 呀, 吧, 啦, 哈, 哟, 唷, 哎, 哎呀, 唉, 欸, 诶, 呗, 咯, 啰, 嘞, 了, 着, 过, 呢, 哇, 耶, 儿, 地,
    一下, 一下下, 去, 先, 首先, 就, 就行, 就好, 就可以, 即可, 才, 还, 只, 现在, 马上, 立刻, 赶紧, 赶快, 快, 快点, 慢慢, 慢点, 轻轻, 轻点, 小心点, 千万, 一定, 务必, 绝对, 暂时, 今天, 目前, 直接, 顺手, 稍微, 比较, 较, 更, 很, 太, 真, 挺, 非常, 特别, 有点, 有点儿, 有些, 死了,
    记得, 记住, 别忘了, 不要忘了, 告诉我, 我想知道, 你知道, 一共, 总共, 到底, 分别, 依次, 数, 数起, 数过来, 算起, 开始, 颜色, 色, 位于, 干净, 整齐, 好, 深, 浅, 应该, 会, 木头, 塑料, 陶瓷, 个头, 体积, 尺寸, 号, 那么, 这么, 的话, 可, 给它, 我想让你, 我要你, 我需要你, 我想请你

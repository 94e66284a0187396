# What people call things, beyond the labels that perception gives (../vocabulary.yaml).
# Lists have commas between their entries. Plurals need no entry.

# Label: its words; replies use the first of each language. A scene file may use these labels.
# On a perceived scene, the word is matched against each object's picture.
kinds:
  mug: mug, coffee mug, 马克杯
  cup: 纸杯, 塑料杯, 茶盅
  glass: drinking glass, wine glass, tumbler, 酒杯, 高脚杯
  bottle: 矿泉水瓶, 宝特瓶, 塑料瓶, 水樽
  thermos: thermos, flask, 保温杯, 保温瓶, 热水瓶
  can: 铝罐, 汽水罐, 易开罐
  jar: 瓶罐, 广口瓶
  teapot: teapot, 茶壶
  kettle: 热水壶, 烧水壶, 电水壶
  dispenser: dispenser, water dispenser, water cooler, 饮水机, 开饮机
  pan: pan, frying pan, saucepan, 平底锅, 炒锅
  pot: 锅子
  plate: 盘, 餐盘, 碟
  saucer: saucer, 茶碟, 小碟
  bowl: 饭碗, 汤碗
  tray: 拖盘, 餐托
  box: 收纳盒, 收纳箱, 纸箱子
  basket: 篮, 筐子, 收纳篮, 篮筐, 竹篮
  bin: bin, trash, trash can, trash bin, garbage, garbage can, rubbish bin, wastebasket, waste bin, dustbin, 垃圾桶, 垃圾箱, 纸篓
  bucket: bucket, pail, 桶, 水桶, 桶子
  crate: crate, 板条箱, 木箱
  drawer: drawer, 抽屉
  cabinet: cabinet, cupboard, 柜子, 橱柜
  shelf: shelf, rack, 架子, 书架, 铁架
  toolbox: toolbox, tool box, 工具箱, 工具盒
  holder: holder, pen holder, pencil holder, pen cup, 笔筒
  pencil case: pencil case, 笔袋, 铅笔盒, 文具盒
  fridge: fridge, refrigerator, 冰箱
  microwave: microwave, oven, 微波炉, 烤箱
  sink: sink, 水槽, 水池
  board: cutting board, chopping board, board, 砧板, 案板, 菜板, 切菜板
  coaster: coaster, 杯垫
  mat: mat, placemat, mouse pad, mousepad, pad, 垫子, 餐垫, 鼠标垫
  orange: 柳橙, 柳丁, 橙
  lime: lime, 青柠, 莱姆
  mango: mango, 芒果
  kiwi: kiwi, 猕猴桃, 奇异果
  plum: plum, 李子
  cherry: cherry, 樱桃
  melon: melon, watermelon, 西瓜, 甜瓜
  pineapple: pineapple, 菠萝, 凤梨
  avocado: avocado, 牛油果, 酪梨
  peach: 桃, 水蜜桃
  grapes: grape
  potato: 马铃薯, 洋芋
  carrot: 红萝卜, 萝卜
  tomato: 蕃茄
  garlic: garlic, 大蒜
  pepper: pepper, pepper shaker, pepper mill, 胡椒, 辣椒, 胡椒瓶
  salt: salt, salt shaker, 盐, 盐罐, 盐瓶
  sugar: sugar, 糖, 白糖, 糖罐
  sandwich: sandwich, 三明治
  cake: cake, muffin, cupcake, 蛋糕
  donut: donut, doughnut, 甜甜圈
  croissant: croissant, 牛角包, 可颂
  cookie: cracker, 曲奇
  candy: candy, sweets, 糖果
  chips: chips, crisps, 薯片, 洋芋片
  cheese: cheese, 奶酪, 芝士
  egg: 蛋
  bread: toast, bun, loaf, 吐司
  water: water, 水, 矿泉水, 热水, 开水
  coffee: coffee, 咖啡
  tea: tea, 茶, 茶水
  milk: milk, 牛奶, 奶
  juice: juice, orange juice, apple juice, 果汁, 橙汁, 柳橙汁, 苹果汁
  soda: soda, cola, coke, 可乐, 汽水
  beer: beer, 啤酒
  wine: wine, 酒, 红酒, 葡萄酒
  beads: beads, 珠子
  spoon: teaspoon, 匙羹, 勺, 汤匙, 汤勺, 调羹, 匙
  fork: 叉, 餐叉
  knife: 刀子, 水果刀, 餐刀, 菜刀
  ladle: ladle, 长柄勺
  whisk: whisk, 打蛋器
  opener: bottle opener, can opener, corkscrew, 开瓶器
  napkin: napkin, 餐巾, 餐巾纸
  tissues: tissue box, paper towel, kleenex, 面纸, 卫生纸, 抽纸, 纸巾盒
  towel: rag, dishcloth, 抹布, 布
  pencil: pencil, 铅笔
  marker: marker, highlighter, 马克笔, 记号笔, 荧光笔, 麦克笔, 白板笔
  crayon: crayon, 蜡笔
  pen: ballpoint, 钢笔, 圆珠笔, 原子笔, 签字笔
  book: textbook, novel, 图书, 绘本, 课本, 故事书
  notebook: notebook, notepad, 笔记本, 本子, 记事本
  paper: paper, sheet of paper, document, 纸, 文件
  folder: folder, binder, 文件夹, 资料夹
  envelope: envelope, letter, 信封
  note: sticky note, post it, 便利贴, 便签
  card: card, 卡片
  glue: glue, glue stick, 胶水, 胶棒
  eraser: rubber, 橡皮擦
  ruler: 尺, 直尺
  stapler: 钉书机
  sharpener: sharpener, 卷笔刀, 削笔器
  clip: clip, paperclip, paper clip, 回形针
  tape: tape roll, roll of tape, 胶布, 胶纸
  tape measure: tape measure, measuring tape, 卷尺, 皮尺
  screwdriver: 螺丝起子, 起子, 改锥
  hammer: mallet, 铁锤, 榔头, 锤
  wrench: 板手
  pliers: 老虎钳
  saw: saw, 锯子
  screw: screw, 螺丝, 螺钉
  bolt: bolt, 螺栓
  nut: nut, 螺母, 螺帽
  nail: nail, 钉子
  brush: paintbrush, 画笔
  comb: comb, 梳子
  mouse: 滑鼠
  laptop: computer, 笔电, 笔记型电脑
  tablet: tablet, ipad, 平板, 平板电脑
  monitor: monitor, screen, 显示器, 屏幕, 萤幕
  phone: iphone, mobile, 行动电话
  charger: charger, phone charger, 充电器, 充电线
  usb: usb drive, usb stick, flash drive, u盘, 随身碟
  speaker: speaker, 音箱, 喇叭
  headphones: earphones, earbuds, headset
  lamp: 桌灯, 枱灯
  clock: 时钟
  glasses: eyeglasses, spectacles, reading glasses, sunglasses, 墨镜, 老花镜
  wallet: purse, 皮夹
  coin: coin, 硬币
  umbrella: umbrella, 雨伞, 伞
  medicine: medicine, pills, pill bottle, 药, 药瓶, 药片
  mirror: mirror, 镜子
  frame: photo frame, picture frame, 相框
  flower: flower, 花
  plant: flowerpot, flower pot, cactus, 花盆, 盆景, 仙人掌
  lighter: lighter, matches, 打火机, 火柴
  sock: sock, 袜子
  shirt: shirt, clothes, 衣服, 衬衫
  cap: cap, 瓶盖
  bag: backpack, 书包, 背包
  block: lego, building block, 立方体, 乐高, 方木
  ball: tennis ball, 皮球, 网球, 球球
  bear: teddy bear, teddy, bear, 泰迪熊, 熊, 小熊, 玩具熊, 熊玩偶, 熊娃娃, 熊熊, 熊熊玩偶
  doll: doll, 娃娃, 洋娃娃, 玩偶
  car: car, toy car, 玩具车, 汽车, 车, 车子, 小汽车
  truck: truck, toy truck, 卡车
  train: train, toy train, 火车
  plane: plane, airplane, 飞机
  duck: duck, rubber duck, duckie, 鸭子, 鸭, 橡皮鸭
  rabbit: rabbit, bunny, 兔子
  dinosaur: dinosaur, dino, 恐龙
  puzzle: puzzle, 拼图
  dice: dice, die, 骰子
  drum: drum, 鼓
  balloon: balloon, 气球

# Words that cover several labels alike.
groups:
  cup, 杯子, 杯, 水杯: cup, mug, glass, thermos
  笔: pen, pencil, marker, crayon
  壶, 水壶: kettle, teapot, pitcher
  锅: pot, pan
  fruit, piece of fruit, 水果: lime, mango, kiwi, plum, cherry, melon, pineapple, avocado
  citrus, 柑橘: orange, lemon, lime
  vegetable, veggie, 蔬菜: tomato, carrot, potato, onion, cucumber, garlic
  snack, 零食, 点心: cookie, chocolate, candy, chips, cake, donut
  food, 食物, 食品: &food apple, orange, banana, pear, strawberry, peach, grapes, mango, kiwi, plum, cherry, melon,
    pineapple, avocado, tomato, carrot, cucumber, bread, sandwich, cake, donut, croissant, cookie, chocolate,
    candy, chips, cheese
  drink, beverage, 饮料, 饮品: &drinks water, coffee, tea, milk, juice, soda, beer, wine, bottle, can, thermos
  tool, 工具: screwdriver, hammer, wrench, pliers, drill, saw, clamp, tape measure
  cutlery, utensil, silverware, 餐具: knife, fork, spoon, chopsticks, ladle
  dishes, tableware, 碗碟: plate, bowl, saucer, cup, mug, glass
  stationery, 文具: pen, pencil, marker, crayon, eraser, ruler, stapler, scissors, glue, sharpener
  toy, 玩具: toy, bear, doll, car, truck, train, plane, duck, rabbit, dinosaur, puzzle, ball, drum
  stuffed animal, plushie, soft toy, animal, 毛绒玩具, 动物: bear, rabbit, duck, dinosaur
  electronics, device, gadget, 电子产品: phone, laptop, tablet, mouse, keyboard, remote, camera, headphones
  container, 容器: box, basket, bin, bowl, tub, bucket, crate, jar

# What a word may also mean, where nothing has its own label.
fallbacks:
  mug, 马克杯, glass, 玻璃杯: cup
  box, 盒子, 箱子: crate, toolbox, bin, tub
  bin: box
  pen: marker
  marker, 马克笔: pen
  book, 书: notebook
  notebook, 笔记本: laptop
  kettle: teapot
  teapot, 茶壶: kettle
  pot: teapot, pan
  plate, 盘子: saucer, tray
  dish: bowl
  bottle, water bottle, 瓶子, 水瓶: thermos, water, juice, milk, wine, beer
  can, 罐子, 易拉罐: soda, beer
  glasses: glass
  napkin, 餐巾纸: tissues
  tissue, tissues, 纸巾: napkin
  water, 水, 矿泉水: bottle, thermos
  soda, cola, coke, 可乐, 汽水: can
  toy, 玩具: block
  charger, 充电器: cable

# The same, on a table that is crowded with things of one kind.
crowd_fallbacks:
  box, square, piece, tile: block

# A need is met from the first list that has something on the table.
purposes:
  drink: [*drinks, "cup, mug, glass"]
  eat: [*food]
  write: ["pen, pencil", "marker, crayon"]
  draw: ["crayon, marker, pencil", pen]
  cut: [scissors, knife]
  slice: [knife]
  wipe: ["towel, tissues, napkin, sponge, roll"]
  sneeze: ["tissues, napkin, roll"]
  read: ["book, magazine"]
  call: [phone]
  time: ["clock, watch", phone]
  light: [torch, "lamp, candle"]
  see: [glasses, torch]
  measure: ["ruler, tape measure"]
  erase: [eraser]
  stick: ["tape, glue"]
  staple: [stapler]
  screw: [screwdriver]
  bolt: [wrench]
  nail: [hammer]
  stir: [spoon]
  unlock: [keys]
  pay: [wallet]
  listen: [headphones]
  charge: ["charger, cable"]
  watch: [remote]
  calculate: [calculator]
  play: ["toy, bear, doll, car, ball, duck, puzzle"]

# A noun with one of these after it names another thing, as 杯盖 does.
compound_endings: 壳盖垫架套皮核柄袋箱夹线膜签芯帽刷塞托柜汁酱派干泥环灯座绳链桶罐瓶盆饼机器纸布板钩棒粉
substances: water, coffee, tea, milk, juice, soda, beer, wine, beads, sugar, salt
# Open at the top, in a scene file that says nothing of their shape.
containers: bin, bucket, crate, drawer, cabinet, toolbox, holder, pan, sink, jar, bag, pencil case
# Where things are tidied to, and what is never tidied away.
storage: box, basket, bin, crate, toolbox, drawer, bucket, tub
fixtures: dispenser, fridge, microwave, sink, cabinet, shelf, lamp, monitor, plant, laptop, keyboard, hand
# "Put it there" means on these.
supports: plate, tray, saucer, board, coaster, mat, shelf
bowls: bowl, pot, pan
taps: dispenser
cups: cup, mug, glass
pourers: bottle, kettle, teapot, pitcher, thermos

# Every object is named with one of these labels. The first word of each language is used in
# replies. A word may stand under several labels. `looks` are the captions that an object's picture
# is compared with; the first English word serves where there are none. `cm` is the range of
# its longest side; `slender` that of the longest side over the middle one, and `flat` that of the
# middle side over the shortest.
objects:
  mug: {cm: [6, 16], en: [mug, cup, coffee mug, coffee cup, teacup], zh: [杯子, 杯, 马克杯, 水杯, 茶杯, 咖啡杯], looks: [mug, coffee mug]}
  cup: {cm: [5, 18], en: [cup, paper cup, plastic cup, mug], zh: [杯子, 杯, 水杯, 纸杯], looks: [paper cup, plastic cup]}
  glass: {cm: [5, 22], en: [glass, cup], zh: [玻璃杯, 杯子, 杯], looks: [drinking glass]}
  bowl: {cm: [8, 35], en: [bowl], zh: [碗], looks: [bowl, empty ceramic bowl]}
  plate: {cm: [12, 35], en: [plate, dish], zh: [盘子, 碟子]}
  tray: {cm: [20, 60], flat: [3.5, 60], en: [tray], zh: [托盘]}
  bottle: {cm: [7, 40], en: [bottle, water bottle], zh: [瓶子, 水瓶, 瓶], looks: [bottle, plastic bottle]}
  can: {cm: [5, 28], en: [can, tin, soda can, tin can], zh: [易拉罐, 罐子, 罐头, 罐], looks: [soda can, tin can]}
  jar: {cm: [5, 30], en: [jar], zh: [玻璃罐, 罐子, 罐]}
  kettle: {cm: [14, 35], en: [kettle, teapot], zh: [水壶, 茶壶, 壶], looks: [kettle, teapot]}
  pitcher: {cm: [12, 35], en: [pitcher, jug], zh: [水壶, 凉水壶, 壶], looks: [pitcher, water jug]}
  pot: {cm: [14, 50], en: [pot, pan], zh: [锅], looks: [cooking pot]}
  vase: {cm: [8, 50], en: [vase], zh: [花瓶]}
  box: {cm: [6, 70], en: [box, cardboard box, bin, container], zh: [盒子, 箱子, 纸箱, 纸盒, 盒, 箱], looks: [open cardboard box, open storage box]}
  carton: {cm: [5, 45], en: [carton, box, cereal box, packet], zh: [包装盒, 盒子, 纸盒, 盒], looks: [cereal box, milk carton]}
  basket: {cm: [12, 60], en: [basket], zh: [篮子, 筐]}
  apple: {cm: [5, 11], en: [apple, fruit], zh: [苹果, 水果], looks: [apple fruit, red apple, green apple]}
  orange: {cm: [4, 11], en: [orange, tangerine, fruit], zh: [橙子, 橘子, 桔子, 水果], looks: [orange fruit]}
  lemon: {cm: [4, 11], en: [lemon, fruit], zh: [柠檬, 水果], looks: [lemon, yellow lemon fruit]}
  banana: {cm: [10, 25], en: [banana, fruit], zh: [香蕉, 水果]}
  pear: {cm: [6, 14], en: [pear, fruit], zh: [梨, 梨子, 水果]}
  strawberry: {cm: [2, 6], en: [strawberry, fruit], zh: [草莓, 水果]}
  tomato: {cm: [2, 10], en: [tomato], zh: [番茄, 西红柿]}
  carrot: {cm: [8, 30], en: [carrot], zh: [胡萝卜]}
  egg: {cm: [4, 7], en: [egg], zh: [鸡蛋]}
  bread: {cm: [6, 45], en: [bread], zh: [面包], looks: [bread roll]}
  block: {cm: [1, 16], flat: [1, 2.6], en: [block, cube, brick], zh: [积木, 方块, 积木块, 木块], looks: [toy block, wooden cube]}
  ball: {cm: [2, 30], slender: [1, 1.15], flat: [1, 1.4], en: [ball], zh: [球], looks: [rubber ball, tennis ball]}
  toy: {cm: [3, 50], en: [toy], zh: [玩具], looks: [stuffed toy, toy car]}
  phone: {cm: [10, 18], en: [phone, smartphone, mobile phone, cell phone, cellphone], zh: [手机, 电话], looks: [smartphone, mobile phone with its screen on]}
  book: {cm: [12, 35], en: [book, notebook], zh: [书, 书本, 本子], looks: [book, hardcover textbook]}
  remote: {cm: [9, 26], slender: [2.5, 8], en: [remote, remote control], zh: [遥控器], looks: [remote control]}
  mouse: {cm: [7, 14], en: [mouse], zh: [鼠标], looks: [computer mouse]}
  keyboard: {cm: [25, 50], en: [keyboard], zh: [键盘]}
  laptop: {cm: [25, 45], en: [laptop], zh: [笔记本电脑, 电脑]}
  pen: {cm: [9, 20], en: [pen, pencil, marker], zh: [笔, 铅笔, 马克笔], looks: [pen, marker pen]}
  scissors: {cm: [9, 28], en: [scissors], zh: [剪刀], looks: [pair of scissors]}
  stapler: {cm: [6, 20], en: [stapler], zh: [订书机]}
  tape: {cm: [3, 16], en: [tape], zh: [胶带], looks: [roll of tape]}
  knife: {cm: [12, 38], en: [knife], zh: [刀, 小刀]}
  fork: {cm: [10, 24], en: [fork], zh: [叉子]}
  spoon: {cm: [9, 32], en: [spoon], zh: [勺子]}
  sponge: {cm: [6, 16], en: [sponge], zh: [海绵], looks: [kitchen sponge]}
  towel: {cm: [10, 70], en: [towel, cloth], zh: [毛巾]}
  glasses: {cm: [11, 18], en: [glasses], zh: [眼镜], looks: [pair of eyeglasses]}
  keys: {cm: [4, 14], en: [keys, key], zh: [钥匙], looks: [bunch of keys]}
  wallet: {cm: [8, 21], en: [wallet], zh: [钱包]}
  screwdriver: {cm: [8, 35], en: [screwdriver], zh: [螺丝刀]}
  hammer: {cm: [18, 42], en: [hammer], zh: [锤子]}
  drill: {cm: [15, 35], en: [drill], zh: [电钻], looks: [power drill]}
  plant: {cm: [6, 60], en: [plant], zh: [盆栽, 植物], looks: [potted plant]}
  tube: {cm: [7, 24], en: [tube, toothpaste], zh: [软管, 牙膏], looks: [tube of toothpaste]}
  bag: {cm: [8, 60], en: [bag, pouch], zh: [袋子, 包], looks: [bag of snacks, plastic bag]}
  lid: {cm: [4, 35], flat: [3, 100], en: [lid], zh: [盖子]}
  tub: {cm: [8, 40], en: [tub, lunch box, container], zh: [保鲜盒, 饭盒], looks: [plastic food container, plastic tub]}
  peach: {cm: [5, 10], en: [peach, fruit], zh: [桃子, 水果]}
  grapes: {cm: [8, 25], en: [grapes, fruit], zh: [葡萄, 水果], looks: [bunch of grapes]}
  potato: {cm: [4, 14], en: [potato], zh: [土豆]}
  onion: {cm: [4, 12], en: [onion], zh: [洋葱]}
  cucumber: {cm: [10, 40], en: [cucumber], zh: [黄瓜]}
  cookie: {cm: [3, 11], en: [cookie, biscuit], zh: [饼干]}
  chocolate: {cm: [4, 22], en: [chocolate, chocolate bar], zh: [巧克力], looks: [chocolate bar]}
  chopsticks: {cm: [18, 30], en: [chopsticks], zh: [筷子], looks: [pair of chopsticks]}
  spatula: {cm: [20, 40], en: [spatula], zh: [锅铲]}
  tissues: {cm: [8, 26], en: [tissues, tissue, napkin], zh: [纸巾], looks: [pack of tissues]}
  roll: {cm: [9, 28], en: [toilet roll, toilet paper, kitchen roll], zh: [卷纸], looks: [roll of toilet paper]}
  soap: {cm: [5, 11], en: [soap], zh: [肥皂], looks: [bar of soap]}
  toothbrush: {cm: [14, 24], en: [toothbrush], zh: [牙刷]}
  brush: {cm: [10, 35], en: [brush, comb], zh: [刷子, 梳子], looks: [brush]}
  candle: {cm: [3, 30], en: [candle], zh: [蜡烛]}
  clock: {cm: [6, 35], en: [clock, alarm clock], zh: [闹钟, 钟], looks: [alarm clock]}
  watch: {cm: [4, 25], en: [watch], zh: [手表], looks: [wrist watch]}
  lamp: {cm: [15, 70], en: [lamp], zh: [台灯, 灯], looks: [desk lamp]}
  torch: {cm: [7, 30], en: [flashlight, torch], zh: [手电筒]}
  battery: {cm: [1, 7], slender: [1.5, 6], en: [battery], zh: [电池]}
  cable: {cm: [5, 50], en: [cable, charger], zh: [数据线, 充电器], looks: [coiled cable]}
  headphones: {cm: [8, 25], en: [headphones], zh: [耳机], looks: [pair of headphones]}
  camera: {cm: [7, 22], en: [camera], zh: [相机]}
  calculator: {cm: [9, 22], en: [calculator], zh: [计算器]}
  disc: {cm: [8, 14], en: [disc, cd, dvd], zh: [光盘], looks: [compact disc]}
  magazine: {cm: [18, 35], en: [magazine, catalogue], zh: [杂志]}
  eraser: {cm: [2, 7], slender: [1.3, 8], en: [eraser], zh: [橡皮]}
  ruler: {cm: [14, 50], en: [ruler], zh: [尺子]}
  wrench: {cm: [10, 40], en: [wrench, spanner], zh: [扳手]}
  pliers: {cm: [11, 26], en: [pliers], zh: [钳子], looks: [pair of pliers]}
  clamp: {cm: [5, 25], en: [clamp], zh: [夹子], looks: [spring clamp]}
  shoe: {cm: [12, 35], en: [shoe], zh: [鞋, 鞋子]}
  hat: {cm: [15, 40], en: [hat], zh: [帽子]}
  glove: {cm: [14, 35], en: [glove], zh: [手套]}
  hand: {cm: [10, 60], en: [human hand], zh: [人手]}
# Open at the top. A scene file that says nothing of their shape is taken to mean so.
containers: [mug, cup, glass, bowl, pot, vase, box, basket, tub, tray]
# People call a package by what is in it.
packages: [can, jar, bottle, carton, tube, bag, mug, cup, glass]
packaged: [coffee, tea, milk, juice, water, cola, soda, beer, wine, soup, tuna, beans, sugar, salt,
  pepper, flour, rice, cereal, crackers, chips, mustard, ketchup, mayonnaise, honey, jam, oil, vinegar,
  咖啡, 茶, 牛奶, 果汁, 水, 可乐, 啤酒, 汤, 金枪鱼, 糖, 盐, 面粉, 米, 薯片, 芥末, 番茄酱, 蜂蜜, 果酱, 油, 醋, 酱油]
colors:
  red: {en: [red, crimson, scarlet, reddish], zh: [红色, 红, 大红色]}
  orange: {en: [orange], zh: [橙色, 橘色, 橘黄色, 橙黄色, 桔色, 橘红色, 橙, 橘]}
  yellow: {en: [yellow], zh: [黄色, 黄]}
  green: {en: [green], zh: [绿色, 绿, 青]}
  blue: {en: [blue, navy, bluish], zh: [蓝色, 蓝, 天蓝色]}
  purple: {en: [purple, violet], zh: [紫色, 紫]}
  pink: {en: [pink], zh: [粉色, 粉红色, 粉]}
  brown: {en: [brown, tan, beige], zh: [棕色, 褐色, 咖啡色, 棕]}
  black: {en: [black], zh: [黑色, 黑]}
  white: {en: [white], zh: [白色, 白]}
  grey: {en: [grey, gray, silver], zh: [灰色, 灰, 银色, 银]}
  gold: {en: [gold, golden], zh: [金色]}
  clear: {en: [clear, transparent], zh: [透明]}
# What a node can be asked about. `looks` is a caption, with the node's own noun for {}.
attributes:
  pattern:
    plain: {en: [plain, unpatterned], zh: [纯色, 素色], looks: ["blank {} in one solid colour"]}
    striped: {en: [striped, stripy, with stripes], zh: [条纹, 带条纹, 有条纹, 横纹], looks: ["striped {}"]}
    spotted: {en: [spotted, dotted, polka dot, with dots], zh: [圆点, 波点, 带圆点, 有圆点], looks: ["polka dot {}"]}
    checked: {en: [checked, checkered, chequered], zh: [格子, 带格子], looks: ["checkered {}"]}
    floral: {en: [floral, flowery, with flowers], zh: [印花, 带花, 碎花, 带花纹, 有花纹], looks: ["{} with a floral pattern"]}
    lettered: {en: [lettered, with writing, with text], zh: [带字, 有字], looks: ["{} with a brand name and writing on it"]}
  contents:
    empty: {en: [empty], zh: [空], looks: ["empty {}"]}
    water: {en: [of water, with water], zh: [装水, 装着水, 有水], looks: ["{} full of water"]}
    coffee: {en: [of coffee, with coffee], zh: [装咖啡, 装着咖啡, 有咖啡], looks: ["{} full of black coffee"]}
    milk: {en: [of milk, with milk], zh: [装牛奶, 装着牛奶, 有牛奶], looks: ["{} full of milk"]}
    juice: {en: [of juice, with juice], zh: [装果汁, 装着果汁, 有果汁], looks: ["{} full of orange juice"]}
    food: {en: [of food, with food], zh: [装食物, 装着食物, 有食物], looks: ["{} full of food"]}
  state:
    open: {en: [open, opened], zh: [打开, 开着, 敞开], looks: ["open {}"]}
    closed: {en: [closed, shut, sealed], zh: [关着, 盖着, 合着, 密封], looks: ["closed {}"]}

# Every object is named with one of these labels. The first word of each language is used in
# replies. A word may stand under several labels. `looks` are the captions that an object's picture
# is compared with; the first English word serves where there are none.
objects:
  mug: {en: [mug, cup, coffee mug, coffee cup, teacup], zh: [杯子, 杯, 马克杯, 水杯, 茶杯, 咖啡杯], looks: [mug, coffee mug]}
  cup: {en: [cup, paper cup, plastic cup, mug], zh: [杯子, 杯, 水杯, 纸杯], looks: [paper cup, plastic cup]}
  glass: {en: [glass, cup], zh: [玻璃杯, 杯子, 杯], looks: [drinking glass]}
  bowl: {en: [bowl], zh: [碗]}
  plate: {en: [plate, dish], zh: [盘子, 碟子]}
  tray: {en: [tray], zh: [托盘]}
  bottle: {en: [bottle, water bottle], zh: [瓶子, 水瓶, 瓶], looks: [bottle, plastic bottle]}
  can: {en: [can, tin, soda can, tin can], zh: [易拉罐, 罐子, 罐头, 罐], looks: [soda can, tin can]}
  jar: {en: [jar], zh: [玻璃罐, 罐子, 罐]}
  kettle: {en: [kettle, teapot, pitcher, jug], zh: [水壶, 茶壶, 壶], looks: [kettle, pitcher]}
  pot: {en: [pot, pan], zh: [锅], looks: [cooking pot]}
  vase: {en: [vase], zh: [花瓶]}
  box: {en: [box, cardboard box, bin, container], zh: [盒子, 箱子, 纸箱, 纸盒, 盒, 箱], looks: [open cardboard box, open storage box]}
  carton: {en: [carton, box, cereal box, packet], zh: [包装盒, 盒子, 纸盒, 盒], looks: [cereal box, milk carton]}
  basket: {en: [basket], zh: [篮子, 筐]}
  apple: {en: [apple, fruit], zh: [苹果, 水果], looks: [apple fruit]}
  orange: {en: [orange, tangerine, fruit], zh: [橙子, 橘子, 桔子, 水果], looks: [orange fruit]}
  lemon: {en: [lemon, fruit], zh: [柠檬, 水果]}
  banana: {en: [banana, fruit], zh: [香蕉, 水果]}
  pear: {en: [pear, fruit], zh: [梨, 梨子, 水果]}
  strawberry: {en: [strawberry, fruit], zh: [草莓, 水果]}
  tomato: {en: [tomato], zh: [番茄, 西红柿]}
  carrot: {en: [carrot], zh: [胡萝卜]}
  egg: {en: [egg], zh: [鸡蛋]}
  bread: {en: [bread], zh: [面包], looks: [bread roll]}
  block: {en: [block, cube, brick], zh: [积木, 方块, 积木块, 木块], looks: [toy block, wooden cube]}
  ball: {en: [ball], zh: [球]}
  toy: {en: [toy], zh: [玩具], looks: [stuffed toy, toy car]}
  phone: {en: [phone, smartphone, mobile phone, cell phone, cellphone], zh: [手机, 电话], looks: [smartphone]}
  book: {en: [book, notebook], zh: [书, 书本, 本子]}
  remote: {en: [remote, remote control], zh: [遥控器], looks: [remote control]}
  mouse: {en: [mouse], zh: [鼠标], looks: [computer mouse]}
  keyboard: {en: [keyboard], zh: [键盘]}
  laptop: {en: [laptop], zh: [笔记本电脑, 电脑]}
  pen: {en: [pen, pencil, marker], zh: [笔, 铅笔, 马克笔], looks: [pen, marker pen]}
  scissors: {en: [scissors], zh: [剪刀], looks: [pair of scissors]}
  stapler: {en: [stapler], zh: [订书机]}
  tape: {en: [tape], zh: [胶带], looks: [roll of tape]}
  knife: {en: [knife], zh: [刀, 小刀]}
  fork: {en: [fork], zh: [叉子]}
  spoon: {en: [spoon], zh: [勺子]}
  sponge: {en: [sponge], zh: [海绵], looks: [kitchen sponge]}
  towel: {en: [towel, cloth], zh: [毛巾]}
  glasses: {en: [glasses], zh: [眼镜], looks: [pair of eyeglasses]}
  keys: {en: [keys, key], zh: [钥匙], looks: [bunch of keys]}
  wallet: {en: [wallet], zh: [钱包]}
  screwdriver: {en: [screwdriver], zh: [螺丝刀]}
  hammer: {en: [hammer], zh: [锤子]}
  drill: {en: [drill], zh: [电钻], looks: [power drill]}
  plant: {en: [plant], zh: [盆栽, 植物], looks: [potted plant]}
colors:
  red: {en: [red], zh: [红色, 红]}
  orange: {en: [orange], zh: [橙色, 橘色, 橘黄色]}
  yellow: {en: [yellow], zh: [黄色, 黄]}
  green: {en: [green], zh: [绿色, 绿, 青]}
  blue: {en: [blue], zh: [蓝色, 蓝]}
  purple: {en: [purple, violet], zh: [紫色, 紫]}
  pink: {en: [pink], zh: [粉色, 粉红色, 粉]}
  brown: {en: [brown], zh: [棕色, 褐色, 咖啡色]}
  black: {en: [black], zh: [黑色, 黑]}
  white: {en: [white], zh: [白色, 白]}
  grey: {en: [grey, gray], zh: [灰色, 灰]}

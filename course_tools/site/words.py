"""What the site says beside the lessons and the manual, in each language."""

PARTS = {  # by the first notebook of each
    "00": {"en": "Recurrent networks", "zh": "循环神经网络"},
    "04": {"en": "Getting data to a model", "zh": "把数据送入模型"},
    "07": {"en": "Language models", "zh": "语言模型"},
    "11": {"en": "Translation", "zh": "机器翻译"},
    "16": {"en": "Transformers and after", "zh": "Transformer 及其后续"},
    "A1": {"en": "Assignments", "zh": "作业"},
}
MANUAL = {"en": "Manual", "zh": "手册"}
WORKED = {"en": "Solutions to the exercises", "zh": "练习的参考答案"}
SOLUTIONS = {"en": "Solutions: ", "zh": "参考答案："}
DOWNLOAD = {"en": "Download the notebook", "zh": "下载笔记本"}
OPEN = {"en": "Open in {}", "zh": "在 {} 中打开"}
BINDER = {"en": "Open in Binder", "zh": "在 Binder 中打开（英文版）"}
START = {"en": "Start with lesson 00", "zh": "从第 00 课开始"}
STORED = {
    "en": "This page shows a stored run. To run the cells, <a href='{}'>install the course</a>.",
    "zh": "本页展示的是保存下来的运行结果。要亲自运行单元格，请先<a href='{}'>安装课程</a>。",
}
SAVE = {
    "en": "To download, right-click the button and save the link.",
    "zh": "下载时，请右键单击按钮，选择“链接另存为”。",
}
WIDGET = {
    "en": "(Run the notebook to use the widget here.)",
    "zh": "（运行笔记本后，这里会出现交互式控件。）",
}
GALLERY = {  # for the front page: a lesson, the cell that draws a figure, and its caption
    ("02", "536b03b8"): {"en": "An LSTM, one gate at a time", "zh": "逐个门搭建 LSTM"},
    ("12", "e79be5e7"): {"en": "A translator with attention", "zh": "带注意力的翻译模型"},
    ("17", "draw-transformer"): {"en": "A Transformer", "zh": "Transformer"},
    ("18", "draw-cache"): {"en": "A GPT that writes text", "zh": "会写文本的 GPT"},
}

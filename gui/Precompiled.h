// The headers that take most of the time to compile.

#pragma once

#include <QApplication>
#include <QBoxLayout>
#include <QComboBox>
#include <QDir>
#include <QFutureWatcher>
#include <QGraphicsItem>
#include <QGraphicsView>
#include <QHeaderView>
#include <QKeyEvent>
#include <QLabel>
#include <QLineEdit>
#include <QPainter>
#include <QPlainTextEdit>
#include <QProcess>
#include <QRegularExpression>
#include <QStyledItemDelegate>
#include <QTableView>
#include <QTimer>
#include <QToolButton>
#include <QtConcurrentRun>

#include <algorithm>
#include <deque>
#include <map>
#include <set>
#include <span>

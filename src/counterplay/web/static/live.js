// The page, with a server behind it.

import { mount } from "./core/dom.js";
import { connect } from "./core/server.js";
import { editorView } from "./views/editor/editor.js";
import { frame } from "./views/frame.js";
import { playView } from "./views/play.js";
import { reportView } from "./views/report.js";
import { reviewView } from "./views/review.js";

mount(() => frame({ play: playView, batch: reportView, review: reviewView, editor: editorView }));
connect();

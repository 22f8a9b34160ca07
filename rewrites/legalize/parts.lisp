(version 1)

;;; Every `extract` and `concat` becomes one of whole, aligned registers, or arithmetic on one register.

;; The largest power of two below w, which is where a value of width w is split.
(macro (lower-part w) (/ (round-up {w}) 2))

(expand concat-in-word (concat:w ?low:l ?high) => (trunc:w (or (zext:{WORD} ?low) (shl (zext ?high) l)))
  (if (< w {WORD})))
(expand concat-short-low (concat:w ?low:l ?high)
  => (concat (concat ?low (trunc:moved ?high)) (extract:rest ?high moved))
  (where (moved (- (lower-part w) l)) (rest (- w (lower-part w)))) (if (> moved 0)))
(expand concat-long-low (concat:w ?low:l ?high) => (concat (trunc:kept ?low) (concat (extract:moved ?low kept) ?high))
  (where (kept (lower-part w)) (moved (- l kept))) (if (> moved 0)))

(expand extract-within-a-word (extract:w ?x:whole #at) => (extract:w (extract:{WORD} ?x (- #at inside)) inside)
  (where (inside (% #at {WORD}))) (if (< w {WORD} whole) (<= (+ inside w) {WORD}) (= (% whole {WORD}) 0)))
(expand extract-from-odd-width (extract:w ?x:whole #at) => (trunc:w (lshr (anyext:wide ?x) #at))
  (where (wide (max {WORD} (round-up whole)))) (if (!= (% whole {WORD}) 0) (or (> #at 0) (= w 1))))
;; The upper half of a word stays: some instructions read it directly.
(expand extract-by-shift (extract:w ?x:{WORD} #at) => (trunc:w (lshr ?x #at))
  (if (> #at 0) (> w 1) (not (and (= w #at) (= (* 2 w) {WORD})))))
(expand extract-across-words (extract:w ?x #at) => (concat (extract:first ?x #at) (extract:rest ?x (+ #at first)))
  (where (first (- {WORD} (% #at {WORD}))) (rest (- w first))) (if (> rest 0) (<= w {WORD})))
(expand extract-in-parts (extract:w ?x:whole #at) => (concat (extract:first ?x #at) (extract:rest ?x (+ #at first)))
  (where (first (lower-part w)) (rest (- w first)))
  (if (> w {WORD}) (or (!= (% #at w) 0) (and (= (% w {WORD}) 0) (or (> w 128) (not (power-of-2 w)))))))
